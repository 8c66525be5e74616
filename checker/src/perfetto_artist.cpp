// Chrome's trace event format.
#include "hearing.h"

#include <fstream>

namespace tenure::checker {
namespace {

class PerfettoArtist final : public Artist {
public:
  explicit PerfettoArtist(const std::string &path) : path_(path), file_(path) {
    file_ << "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n";
  }

  void draw(const Heard &call) override {
    const Deed &deed = call.deed;
    begin(deed.site.function, "X", "call", call, call.began)
        .putMicroseconds("dur", call.ended - call.began);
    line_.object("args")
        .put("call", call.text())
        .put("result", call.result)
        .put("line", deed.site.position);
    end(line_.endObject());
    // A life is a slice on a track of its own. One that is never destroyed does not end.
    if (deed.act == Act::Make && deed.kind != HandleKind::Device && deed.kind != HandleKind::Symbol)
      for (const mock::Ref &object : deed.results)
        mark(*object, "b", call);
    if (const mock::Ref &object = deed.object(deed.kind);
        deed.act == Act::Destroy && object && object->made.function != nullptr &&
        object->destroyed.position == deed.site.position)
      mark(*object, "e", call);
    if (call.isNews)
      news_[deed.site.position] = {
          .deed = {.site = deed.site}, .process = call.process, .began = call.began};
  }

  void finish(const Verdict &verdict) override {
    for (const Finding &finding : verdict.findings) {
      // A leak shows at the first shutdown or exit after the object was made.
      const auto at = news_.lower_bound(finding.scenes.empty() ? 0 : finding.scenes.back().line);
      if (at != news_.end())
        end(begin(id(finding.rule), "i", "finding", at->second, at->second.began)
                .object("args")
                .put("finding", describe(finding))
                .endObject());
    }
    if (!(file_ << "]}\n" << std::flush))
      cannotWrite(path_);
  }

private:
  Line &begin(std::string_view name, std::string_view phase, std::string_view category,
              const Heard &call, std::uint64_t time) {
    return line_.put("name", name)
        .put("ph", phase)
        .put("cat", category)
        .put("pid", call.process)
        .put("tid", call.deed.site.thread)
        .putMicroseconds("ts", time);
  }

  void end(Line &line) { file_ << std::exchange(separator_, ",") << line.finish(); }

  void mark(const mock::Object &object, std::string_view phase, const Heard &call) {
    begin(name(object.kind), phase, "life", call, call.ended)
        .object("id2")
        .put("local", object.label())
        .endObject();
    line_.object("args").put("object", object.label()).putAddress("address", object.address);
    if (object.predecessor)
      line_.put("reuses", object.predecessor->label());
    end(line_.endObject());
  }

  std::string path_;
  std::ofstream file_;
  Line line_;
  const char *separator_ = "";
  std::map<std::uint64_t, Heard> news_;
};

} // namespace

std::unique_ptr<Artist> perfettoArtist(const std::string &path) {
  return std::make_unique<PerfettoArtist>(path);
}

} // namespace tenure::checker
