#include "trace_page.h"

#include "tenure/report/timeline.h"

#include <algorithm>
#include <utility>

namespace tenure::checker {

void TracePage::add(const CallRecord &call, bool newFinding) {
  constexpr std::size_t window = 200;
  constexpr std::size_t mostWindows = 20;
  // Queries about devices and platforms would crowd out the rest.
  const bool isQuery =
      call.effect == Effect::Query && call.site.function != std::string_view("exit");
  if ((isQuery || call.kind == HandleKind::Device) && call.ok && !newFinding &&
      call.objects().empty())
    return;
  recent_.emplace_back(call, ++added_);
  if (recent_.size() > window)
    recent_.pop_front();
  if (newFinding && findings_++ < mostWindows)
    keepRecent();
}

void TracePage::keepRecent() {
  std::ranges::move(recent_, std::back_inserter(kept_));
  recent_.clear();
}

void TracePage::finish(const CheckResult &checked) {
  report::TimelineBuilder builder([](std::uint64_t process, const validation::CallOrigin &site) {
    const std::string lane =
        (site.thread == process ? "process " : "thread ") + std::to_string(site.thread);
    return report::Timeline::Row{.number = std::to_string(site.position),
                                 .lane = site.thread == 0 ? "all threads" : lane};
  });
  report::Timeline &timeline = builder.timeline;
  keepRecent();
  std::uint64_t last = 0;
  for (const auto &[call, number] : kept_)
    builder.add(call, std::exchange(last, number) + 1 != number);
  timeline.notes = checked.notes;
  if (kept_.size() < added_)
    timeline.notes.emplace_back(
        "only the calls that lead up to each finding and to the end are shown");
  timeline.findings = checked.findings;
  for (Finding &finding : timeline.findings)
    for (report::Event &event : finding.events) {
      const std::string &text = event.call.empty() ? event.title : event.call;
      event.row = builder.pin(finding.process, {text.c_str(), event.line, event.thread});
      finding.row = event.row ? event.row : finding.row;
    }
  report::writePage(path_, title_, {&timeline, 1});
}

} // namespace tenure::checker
