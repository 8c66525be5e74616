// Which events of a trace go to Perfetto.
#include "tenure/report/perfetto.h"
#include "trace_analyzer.h"

#include <fmt/core.h>

namespace tenure::checker {
namespace {

using report::PerfettoWriter;

class PerfettoTraceWriter final : public TraceWriter {
public:
  explicit PerfettoTraceWriter(const std::string &path) : writer_(path) {}

  void add(const CallRecord &call, bool newFinding) override {
    const PerfettoWriter::Instant start{call.process, call.site.thread, call.began};
    writer_.call(call.site.function, start, call.ended - call.began, call.site.position,
                 {{"call", textOf(call)}, {"result", call.result}});
    if (call.effect == Effect::Create && call.kind != HandleKind::Device &&
        call.kind != HandleKind::Symbol)
      for (const Ref &object : call.results)
        markLife(*object, true, call);
    if (const Ref &object = call.destroyed(); object && object->made.function != nullptr &&
                                              object->destroyed.position == call.site.position)
      markLife(*object, false, call);
    if (newFinding)
      offendingCalls_[call.site.position] = start;
  }

  void finish(const CheckResult &checked) override {
    for (const Finding &finding : checked.findings) {
      // A leak shows at the first shutdown or exit after the object was made.
      const auto at =
          offendingCalls_.lower_bound(finding.events.empty() ? 0 : finding.events.back().line);
      if (at != offendingCalls_.end())
        writer_.mark(finding, at->second);
    }
    writer_.finish();
  }

private:
  void markLife(const Object &object, bool begins, const CallRecord &call) {
    PerfettoWriter::Details details{{"object", object.label()},
                                    {"address", fmt::format("{:#x}", object.address)}};
    if (object.predecessor)
      details.emplace_back("reuses", object.predecessor->label());
    writer_.life(name(object.kind), object.label(), begins,
                 {call.process, call.site.thread, call.ended}, details);
  }

  PerfettoWriter writer_;
  /// By their lines in the trace.
  std::map<std::uint64_t, PerfettoWriter::Instant> offendingCalls_;
};

} // namespace

std::unique_ptr<TraceWriter> perfettoTraceWriter(const std::string &path) {
  return std::make_unique<PerfettoTraceWriter>(path);
}

} // namespace tenure::checker
