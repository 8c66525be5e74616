#include "tenure/report/perfetto.h"

#include "tenure/report/json.h"
#include "tenure/report/output_file.h"

#include <fmt/core.h>

#include <utility>

namespace tenure::report {
namespace {

std::string jsonString(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string microseconds(std::uint64_t nanoseconds) {
  return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

std::string instantOf(const validation::CallRecord &call, std::uint64_t nanoseconds) {
  return fmt::format(R"("pid":{},"tid":{},"ts":{})", call.process, call.site.thread,
                     microseconds(nanoseconds));
}

/// A lifetime is a slice on a track of its own, which phase `b` begins and `e` ends.
std::string lifeFields(const validation::Object &object, char phase) {
  return fmt::format(
      R"("ph":"{0}","cat":"life","id2":{{"local":"{1}"}},"args":{{"object":"{1}","address":"{2:#x}"{3}}})",
      phase, object.label(), object.address,
      object.predecessor ? R"(,"reuses":)" + jsonString(object.predecessor->label()) : "");
}

} // namespace

PerfettoWriter::PerfettoWriter(const std::string &path) : path_(path), file_(path) {
  file_ << "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n";
}

void PerfettoWriter::write(std::string_view name, const std::string &when,
                           const std::string &fields) {
  file_ << fmt::format("{}{{\"name\":{},{},{}}}\n", std::exchange(separator_, ","),
                       jsonString(name), when, fields);
}

void PerfettoWriter::add(const validation::CallRecord &call, bool newFinding) {
  write(call.site.function, instantOf(call, call.began),
        fmt::format(R"("ph":"X","cat":"call","dur":{},"args":{{"call":{},"result":{},"line":{}}})",
                    microseconds(call.ended - call.began), jsonString(call.text()),
                    jsonString(call.result), call.site.position));
  if (call.effect == validation::Effect::Create && call.kind != HandleKind::Device &&
      call.kind != HandleKind::Symbol)
    for (const validation::Ref &object : call.results)
      write(name(object->kind), instantOf(call, call.ended), lifeFields(*object, 'b'));
  if (const validation::Ref &object = call.destroyed();
      object && object->made.function != nullptr &&
      object->destroyed.position == call.site.position)
    write(name(object->kind), instantOf(call, call.ended), lifeFields(*object, 'e'));
  if (newFinding)
    offending_[call.site.position] = instantOf(call, call.began);
}

void PerfettoWriter::finish(std::span<const Finding> findings) {
  for (const Finding &finding : findings) {
    // A leak shows at the first shutdown or exit after the object was made.
    const auto at = offending_.lower_bound(finding.events.empty() ? 0 : finding.events.back().line);
    if (at != offending_.end())
      write(id(finding.rule), at->second,
            R"("ph":"i","cat":"finding","args":{"finding":)" + jsonString(describe(finding)) + "}");
  }
  if (!(file_ << "]}\n" << std::flush))
    cannotWrite(path_);
}

} // namespace tenure::report
