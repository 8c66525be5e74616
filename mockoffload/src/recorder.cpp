#include "tenure/mock/recorder.h"

#include <ostream>
#include <utility>

namespace tenure::mock {

Status Recorder::around(Call &call, const Next &next) {
  const Status status = next();
  RecordedCall kept{.op = call.op,
                    .thread = std::this_thread::get_id(),
                    .context = call.context,
                    .device = call.device,
                    .queue = call.queue,
                    .object = call.object,
                    .memory = call.memory,
                    .source = call.source,
                    .size = call.size,
                    .symbol = std::string(call.op == Op::GetSymbol ? call.text : ""),
                    .devices = {call.devices.begin(), call.devices.end()},
                    .status = status,
                    .made = call.made,
                    .answer = call.answer};
  if (call.launch != nullptr) {
    kept.arguments = pack(call.launch->arguments);
    kept.shape = *call.launch;
    kept.shape.arguments = {};
  }
  const std::scoped_lock lock(mutex_);
  calls_.push_back(std::move(kept));
  return status;
}

std::ostream &operator<<(std::ostream &out, const RecordedCall &call) {
  out << name(call.op) << '(';
  const char *separator = "";
  for (const void *handle : {call.context, call.device, call.queue, call.object})
    if (handle != nullptr)
      out << std::exchange(separator, ", ") << handle;
  if (!call.symbol.empty())
    out << separator << call.symbol;
  out << ')';
  if (!call.status.ok())
    out << " -> " << name(call.status.code);
  else if (call.made != nullptr)
    out << " -> " << call.made;
  return out;
}

} // namespace tenure::mock
