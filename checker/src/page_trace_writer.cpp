// Which calls of a trace the report page shows.
#include "tenure/report/timeline.h"
#include "trace_analyzer.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <utility>

namespace tenure::checker {
namespace {

using report::Timeline;

class PageTraceWriter final : public TraceWriter {
public:
  PageTraceWriter(std::string path, std::string title)
      : path_(std::move(path)), title_(std::move(title)) {}

  void add(const CallRecord &call, bool newFinding) override {
    constexpr std::size_t window = 200;
    constexpr std::size_t mostWindows = 20;
    // Queries about devices and platforms would crowd out the rest.
    if ((call.effect == Effect::Query || call.kind == HandleKind::Device) && call.ok &&
        !newFinding && objectsOf(call).empty())
      return;
    recent_.push_back({call, ++added_});
    if (recent_.size() > window)
      recent_.pop_front();
    if (newFinding && windows_++ < mostWindows)
      keepRecent();
  }

  void finish(const CheckResult &checked) override {
    keepRecent();
    timeline_.notes = checked.notes;
    std::uint64_t last = 0;
    for (const auto &[call, count] : kept_)
      addCall(call, std::exchange(last, count) + 1 != count);
    if (kept_.size() < added_)
      timeline_.notes.emplace_back(
          "only the calls that lead up to each finding and to the end are shown");
    for (const Finding &finding : checked.findings)
      addFinding(finding);
    report::writePage(path_, title_, {&timeline_, 1});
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

  /// Gives a call a row, even if it is not among those that were kept.
  std::optional<report::Position> pin(std::uint64_t process, const validation::CallSite &site,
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

  void addCall(const CallRecord &call, bool afterGap) {
    const validation::CallSite &site = call.site;
    timeline_.rows[site.position] = {.number = std::to_string(site.position),
                                     .lane = laneOf(call.process, site.thread),
                                     .text = textOf(call),
                                     .error = call.result == success ? ""
                                              : call.result.empty()  ? "never returned"
                                                                     : call.result,
                                     .afterGap = afterGap};
    for (const Ref &object : objectsOf(call)) {
      const std::size_t life = lifeOf(call.process, object);
      timeline_.lives[life].uses.push_back(site.position);
    }
  }

  void addFinding(Finding finding) {
    for (report::Event &event : finding.events)
      finding.row = event.row =
          pin(finding.process, {event.call.c_str(), event.line, event.thread}, "");
    timeline_.findings.push_back(std::move(finding));
  }

  struct Kept {
    CallRecord call;
    std::uint64_t count;
  };

  std::string path_, title_;
  std::deque<Kept> recent_;
  std::vector<Kept> kept_;
  std::uint64_t added_ = 0, windows_ = 0;
  Timeline timeline_;
  std::map<Ref, std::size_t> lives_;
  std::map<std::pair<std::uint64_t, Address>, std::size_t> holders_;
};

} // namespace

std::unique_ptr<TraceWriter> pageTraceWriter(const std::string &path, const std::string &title) {
  return std::make_unique<PageTraceWriter>(path, title);
}

} // namespace tenure::checker
