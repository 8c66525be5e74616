#include "hearing.h"

#include <fmt/core.h>

#include <deque>
#include <fstream>

namespace tenure::checker {
namespace {

using mock::Ref;

/// What a call is about. A device is left out.
std::vector<Ref> objectsOf(const Deed &deed) {
  std::vector<Ref> objects;
  const auto add = [&](const Ref &object) {
    constexpr std::size_t most = 64;
    if (object && object->kind != HandleKind::Device && objects.size() < most &&
        std::ranges::count(objects, object) == 0)
      objects.push_back(object);
  };
  for (const Deed::Named &named : deed.handles)
    add(named.object);
  std::ranges::for_each(deed.used, add);
  std::ranges::for_each(deed.results, add);
  return objects;
}

/// Such as "olCreateEvent queue#1 → event#4".
std::string textOf(const Deed &deed) {
  std::string text = deed.site.function;
  if (deed.act != Act::Stop && text != "exit")
    for (const Ref &object : objectsOf(deed))
      text += (std::ranges::count(deed.results, object) != 0 ? " → " : " ") + object->label();
  return text;
}

class PageArtist final : public Artist {
public:
  PageArtist(std::string path, std::string title)
      : path_(std::move(path)), title_(std::move(title)) {}

  void draw(const Heard &call) override {
    constexpr std::size_t window = 200;
    constexpr std::size_t mostWindows = 20;
    // Questions about devices and platforms would crowd out the rest.
    if (call.deed.kind == HandleKind::Device &&
        (call.deed.act == Act::Look || call.deed.act == Act::Make) && call.result == success &&
        !call.isNews && call.deed.site.function != std::string_view("exit") &&
        objectsOf(call.deed).empty())
      return;
    recent_.push_back({call, ++drawn_});
    if (recent_.size() > window)
      recent_.pop_front();
    if (call.isNews && windows_++ < mostWindows)
      keepRecent();
  }

  void finish(const Verdict &verdict) override {
    keepRecent();
    timeline_.notes = verdict.notes;
    std::uint64_t last = 0;
    for (const auto &[call, count] : kept_)
      addCall(call, std::exchange(last, count) + 1 != count);
    if (kept_.size() < drawn_)
      timeline_.notes.emplace_back(
          "only the calls that lead up to each finding and to the end are shown");
    for (const Finding &finding : verdict.findings)
      addFinding(finding);
    writePage(path_, title_, {&timeline_, 1});
  }

private:
  void keepRecent() {
    std::ranges::move(recent_, std::back_inserter(kept_));
    recent_.clear();
  }

  static std::string laneOf(std::uint64_t process, std::uint32_t thread) {
    if (thread == 0)
      return "all threads";
    return thread == process ? fmt::format("process {}", process)
                             : fmt::format("thread {}", thread);
  }

  /// Shows a call that is in no window.
  std::optional<Timeline::Position> pin(std::uint64_t process, const mock::Site &site,
                                        const std::string &object) {
    if (site.function == nullptr || site.position == 0)
      return std::nullopt;
    timeline_.rows.try_emplace(site.position, Timeline::Row{.number = std::to_string(site.position),
                                                            .lane = laneOf(process, site.thread),
                                                            .text = site.function + object,
                                                            .afterGap = true});
    return site.position;
  }

  std::size_t lifeOf(std::uint64_t process, const Ref &object) {
    if (const auto known = lives_.find(object); known != lives_.end())
      return known->second;
    const std::string label = object->label();
    Timeline::Life life{label,
                        fmt::format("{:#x}", object->address),
                        pin(process, object->made, " → " + label),
                        pin(process, object->owner().destroyed, " " + object->owner().label()),
                        {},
                        {}};
    const std::pair place(process, object->address);
    if (const auto last = holders_.find(place); last != holders_.end())
      life.follows = last->second;
    else if (object->predecessor) // It is in no window.
      life.follows = lifeOf(process, object->predecessor);
    timeline_.lives.push_back(std::move(life));
    return lives_[object] = holders_[place] = timeline_.lives.size() - 1;
  }

  void addCall(const Heard &call, bool afterGap) {
    const mock::Site &site = call.deed.site;
    timeline_.rows[site.position] = {.number = std::to_string(site.position),
                                     .lane = laneOf(call.process, site.thread),
                                     .text = textOf(call.deed),
                                     .error = call.result == success ? ""
                                              : call.result.empty()  ? "never returned"
                                                                     : call.result,
                                     .afterGap = afterGap};
    for (const Ref &object : objectsOf(call.deed)) {
      const std::size_t life = lifeOf(call.process, object);
      timeline_.lives[life].uses.push_back(site.position);
    }
  }

  void addFinding(const Finding &finding) {
    Timeline::Finding shown{std::string(id(finding.rule)), finding.message, {}, {}};
    if (finding.times > 1)
      shown.message += fmt::format(" (and {} more like it)", finding.times - 1);
    for (const Scene &scene : finding.scenes) {
      shown.position = pin(finding.process, {scene.call.c_str(), scene.line, scene.thread}, "");
      shown.scenes.push_back({scene.role + " by " + scene.call, shown.position, {}});
      for (const Frame &frame : scene.stack)
        shown.scenes.back().lines.push_back(describe(frame));
    }
    timeline_.findings.push_back(std::move(shown));
  }

  struct Kept {
    Heard call;
    std::uint64_t count;
  };

  std::string path_, title_;
  std::deque<Kept> recent_;
  std::vector<Kept> kept_;
  std::uint64_t drawn_ = 0, windows_ = 0;
  Timeline timeline_;
  std::map<Ref, std::size_t> lives_;
  std::map<std::pair<std::uint64_t, Address>, std::size_t> holders_;
};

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
        .put("call", textOf(deed))
        .put("result", call.result)
        .put("line", deed.site.position);
    end(line_.endObject());
    // A life is a slice on a track of its own. One that is never destroyed does not end.
    if (deed.act == Act::Make && deed.kind != HandleKind::Device && deed.kind != HandleKind::Symbol)
      for (const Ref &object : deed.results)
        mark(*object, "b", call);
    if (const Ref &object = deed.object(deed.kind);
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
      throw Error(Errc::InvalidArgument,
                  fmt::format("cannot write {}: {}", path_, std::strerror(errno)));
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

std::unique_ptr<Artist> pageArtist(const std::string &path, const std::string &title) {
  return std::make_unique<PageArtist>(path, title);
}

std::unique_ptr<Artist> perfettoArtist(const std::string &path) {
  return std::make_unique<PerfettoArtist>(path);
}

} // namespace tenure::checker
