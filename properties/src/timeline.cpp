#include "tenure/properties/timeline.h"

#include "tenure/mock/layer.h"
#include "tenure/validation/validator.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace tenure::properties {
namespace {

using executor::RunLogEntry;
using report::Position;
using report::Timeline;

/// The run's calls, tracked again in this process, so that they name the objects as the run did.
std::vector<validation::CallRecord> callsOf(std::span<const RunLogEntry> entries,
                                            const model::Script &script) {
  // The log has too little to check the rules by, so every call has its effect.
  validation::Validator validator([](const auto &) { return true; }, {.refuses = false});
  std::vector<validation::CallRecord> calls;
  for (Position at = 0; at < entries.size(); ++at) {
    const RunLogEntry &entry = entries[at];
    if (!entry.isCall)
      continue;
    const validation::CallInfo &info = infoOf(entry.op);
    validation::CallRecord call{
        // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the names are literals.
        .site = {name(entry.op).data(), at, script.actions.at(entry.step).thread},
        .effect = info.effect,
        .kind = info.kind,
        .ok = entry.returned && entry.result == Errc::Success,
        .made = std::bit_cast<validation::Address>(entry.made),
        .result = std::string(entry.returned ? name(entry.result) : "")};
    for (const std::optional<HandleKind> kind : info.parameters)
      if (kind && kind != HandleKind::Device)
        call.handles.push_back(
            {*kind, std::bit_cast<validation::Address>(mock::handleOf(entry, *kind)), {}});
    if (validator.begin(call))
      validator.end(call);
    calls.push_back(std::move(call));
  }
  return calls;
}

std::string laneOf(unsigned thread) {
  return thread == 0 ? "main" : fmt::format("thread {}", thread);
}

/// Adds a row for each step from `first` on, and a life for each load of a library.
void addSteps(Timeline &timeline, const Scenario &scenario, const model::Script &script,
              std::span<const RunLogEntry> entries, Position first) {
  std::map<model::Index, Position> starts;
  std::map<model::Index, std::size_t> libraries;
  for (Position at = 0; at < entries.size(); ++at) {
    if (entries[at].isCall)
      continue;
    const model::Index step = entries[at].step;
    const model::Action &action = script.actions.at(step);
    // The thread that starts a parallel block enters its first step too.
    if (const auto before = starts.find(step); before != starts.end())
      timeline.rows.erase(before->second);
    starts[step] = at;
    if (at >= first)
      timeline.rows[at] = {.number = step < scenario.lines.size()
                                         ? std::to_string(scenario.lines[step].number)
                                         : "end",
                           .lane = laneOf(action.thread),
                           .text = scenario::write(action.step),
                           .isStep = true};
    const auto loaded = libraries.find(action.library);
    const bool isLoaded = loaded != libraries.end() && !timeline.lives[loaded->second].ends;
    if (action.step.verb == model::Verb::Load && !isLoaded) {
      libraries[action.library] = timeline.lives.size();
      timeline.lives.push_back({.label = "library " + action.step.library, .begins = at});
    } else if (action.step.verb == model::Verb::Unload && loaded != libraries.end()) {
      timeline.lives[loaded->second].ends = at;
    }
  }
  std::erase_if(timeline.lives,
                [&](const Timeline::Life &life) { return life.ends && life.ends < first; });
}

} // namespace

Timeline timelineOf(const Scenario &scenario, std::span<const RunLogEntry> entries) {
  constexpr std::size_t mostRows = 3000;
  model::Script script = scenario.resolve();
  script.addTeardown();
  report::TimelineBuilder builder(
      [](std::uint64_t /*process*/, const validation::CallOrigin &site) {
        return Timeline::Row{.lane = laneOf(site.thread)};
      });
  Timeline &timeline = builder.timeline;
  // What comes before the first step sets up an external subject's liboffload.
  const auto start = std::ranges::find(entries, 0U, &RunLogEntry::step);
  auto first = static_cast<Position>(start == entries.end() ? 0 : start - entries.begin());
  if (entries.size() == executor::RunLog::mostEntries)
    timeline.notes.push_back(
        fmt::format("only the first {} steps and calls were kept", entries.size()));
  if (entries.size() - first > mostRows) {
    timeline.notes.push_back(fmt::format("only the last {} steps and calls are shown", mostRows));
    first = entries.size() - mostRows;
  }
  addSteps(timeline, scenario, script, entries, first);
  for (const validation::CallRecord &call : callsOf(entries, script))
    if (call.site.position >= first)
      builder.add(call, false);
  return std::move(timeline);
}

} // namespace tenure::properties
