#include "program_report.h"

#include "schedule_shrinker.h"
#include "tenure/report/stack.h"

#include <fmt/format.h>

#include <set>

namespace tenure::properties {

std::string symptomOf(const report::Finding &finding) {
  if (!finding.kind.empty())
    return finding.kind;
  std::set<std::string> parts;
  for (const report::Event &event : finding.events)
    parts.insert(report::sourceOf(event.stack).function);
  if (finding.events.empty())
    parts.insert(finding.message);
  return fmt::format("{} {}", id(finding.rule), fmt::join(parts, " "));
}

Schedule scheduleOf(const checker::CaseResult &run) {
  Schedule schedule;
  for (const scheduler::Choice &choice : run.choices) {
    const std::size_t index = schedule.size();
    const bool known = index < run.sources.size() && !run.sources[index].place.empty();
    schedule.push_back({choice, known ? report::describe(run.sources[index]) : "",
                        static_cast<std::uint32_t>(index) + firstScheduleLine});
  }
  return schedule;
}

Found foundOf(const checker::CaseResult &run, const Schedule &schedule, report::Reproducer start) {
  constexpr std::size_t mostShown = 16, mostRows = 3000;
  Found found{run.finding.value(), {}, symptomOf(*run.finding)};
  report::Finding &finding = found.finding;
  finding.kind = found.symptom;
  finding.notes = found.timeline.notes = run.caveats();
  start.line = finding.reproducer ? finding.reproducer->line : 0;
  start.text = write(schedule);
  start.extension = ".schedule";
  start.steps = schedule.size();
  start.switches = switchesIn(run.choices);
  finding.reproducer = std::move(start);

  report::Position row = 0;
  for (const auto &[choice, source, number] :
       std::span(schedule).last(std::min(schedule.size(), mostRows))) {
    found.timeline.rows[row] = {.number = std::to_string(number),
                                .lane = scheduler::nameOf(choice.scope),
                                .text = write(choice),
                                .isStep = true};
    finding.excerpts.push_back({std::to_string(number), write(choice), {}, row++});
    if (!source.empty())
      finding.excerpts.back().notes = {"in " + source};
    if (finding.excerpts.size() > mostShown)
      finding.excerpts.erase(finding.excerpts.begin());
  }
  for (report::Event &event : finding.events) {
    found.timeline.rows[row] = {.lane = "the finding",
                                .text = heading(event) + " in " +
                                        describe(report::sourceOf(event.stack))};
    finding.row = event.row = row++;
  }
  return found;
}

} // namespace tenure::properties
