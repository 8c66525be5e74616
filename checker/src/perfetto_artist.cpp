// Which events of a trace go to Perfetto.
#include "hearing.h"
#include "tenure/report/perfetto.h"

#include <fmt/core.h>

namespace tenure::checker {
namespace {

using report::PerfettoWriter;

class PerfettoArtist final : public Artist {
public:
  explicit PerfettoArtist(const std::string &path) : writer_(path) {}

  void draw(const Heard &call) override {
    const Deed &deed = call.deed;
    const PerfettoWriter::Instant start{call.process, deed.site.thread, call.began};
    writer_.call(deed.site.function, start, call.ended - call.began, deed.site.position,
                 {{"call", call.text()}, {"result", call.result}});
    if (deed.act == Act::Make && deed.kind != HandleKind::Device && deed.kind != HandleKind::Symbol)
      for (const mock::Ref &object : deed.results)
        markLife(*object, true, call);
    if (const mock::Ref &object = deed.object(deed.kind);
        deed.act == Act::Destroy && object && object->made.function != nullptr &&
        object->destroyed.position == deed.site.position)
      markLife(*object, false, call);
    if (call.isNews)
      offendingCalls_[deed.site.position] = start;
  }

  void finish(const Verdict &verdict) override {
    for (const Finding &finding : verdict.findings) {
      // A leak shows at the first shutdown or exit after the object was made.
      const auto at =
          offendingCalls_.lower_bound(finding.events.empty() ? 0 : finding.events.back().line);
      if (at != offendingCalls_.end())
        writer_.mark(finding, at->second);
    }
    writer_.finish();
  }

private:
  void markLife(const mock::Object &object, bool begins, const Heard &call) {
    PerfettoWriter::Details details{{"object", object.label()},
                                    {"address", fmt::format("{:#x}", object.address)}};
    if (object.predecessor)
      details.emplace_back("reuses", object.predecessor->label());
    writer_.life(name(object.kind), object.label(), begins,
                 {call.process, call.deed.site.thread, call.ended}, details);
  }

  PerfettoWriter writer_;
  /// By their lines in the trace.
  std::map<std::uint64_t, PerfettoWriter::Instant> offendingCalls_;
};

} // namespace

std::unique_ptr<Artist> perfettoArtist(const std::string &path) {
  return std::make_unique<PerfettoArtist>(path);
}

} // namespace tenure::checker
