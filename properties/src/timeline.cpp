#include "tenure/properties/timeline.h"

#include "tenure/offload.h"

#include <fmt/format.h>

namespace tenure::properties {
namespace {

using executor::Moment;
using mock::Op;
using report::Position;
using report::Timeline;

class TimelineBuilder {
public:
  TimelineBuilder(const Scenario &scenario, std::span<const Moment> moments)
      : scenario_(scenario), script_(scenario.resolve()) {
    constexpr std::size_t mostRows = 3000;
    script_.addTeardown();
    for (Position at = 0; at < moments.size(); ++at)
      moments[at].isCall ? addCall(at, moments[at]) : addStep(at, moments[at].step);
    if (moments.size() == executor::RunLog::mostMoments)
      timeline.notes.push_back(
          fmt::format("only the first {} steps and calls were kept", moments.size()));
    if (timeline.rows.size() > mostRows) {
      timeline.notes.push_back(fmt::format("only the last {} steps and calls are shown", mostRows));
      keepFrom(std::prev(timeline.rows.end(), mostRows)->first);
    } else if (const auto first = startOf(0)) {
      keepFrom(*first); // What comes before it sets up an external subject's liboffload.
    }
  }

  Timeline timeline;

private:
  std::string numberOf(model::Index step) const {
    return step < scenario_.lines.size() ? std::to_string(scenario_.lines[step].number) : "end";
  }
  std::string textOf(model::Index step) const {
    return scenario::write(script_.actions.at(step).step);
  }
  std::optional<Position> startOf(model::Index step) const {
    const auto found = starts_.find(step);
    return found == starts_.end() ? std::nullopt : std::optional(found->second);
  }

  std::string laneOf(model::Index step) const {
    const unsigned thread = script_.actions.at(step).thread;
    return thread == 0 ? "main" : fmt::format("thread {}", thread);
  }

  void addStep(Position at, model::Index step) {
    const model::Step &written = script_.actions.at(step).step;
    // The thread that starts a parallel block enters its first step too.
    if (const auto before = startOf(step))
      timeline.rows.erase(*before);
    starts_[step] = at;
    timeline.rows[at] = {
        .number = numberOf(step), .lane = laneOf(step), .text = textOf(step), .isStep = true};
    const model::Index library = script_.actions[step].library;
    const auto loaded = libraries_.find(library);
    const bool isLoaded = loaded != libraries_.end() && !timeline.lives[loaded->second].ends;
    if (written.verb == model::Verb::Load && !isLoaded) {
      libraries_[library] = timeline.lives.size();
      timeline.lives.push_back({.label = "library " + written.library, .begins = at});
    } else if (written.verb == model::Verb::Unload && loaded != libraries_.end()) {
      timeline.lives[loaded->second].ends = at;
    }
  }

  void addCall(Position at, const Moment &call) {
    std::string text = fmt::format("  {}", name(call.op));
    for (const void *address : {call.context, call.queue, call.object})
      if (const auto found = holders_.find(address); found != holders_.end()) {
        Timeline::Life &life = timeline.lives[found->second];
        text += " " + life.label;
        life.uses.push_back(at);
        if (address == call.destroyed && call.returned && !life.ends)
          life.ends = at;
      }
    if (const auto kind = infoOf(call.op).kind;
        kind && kind != HandleKind::Symbol && call.made != nullptr) {
      // The numbers are the ledger's: it too counts what was made, in order.
      Timeline::Life life{fmt::format("{}#{}", name(*kind), ++made_[*kind]),
                          fmt::format("{}", call.made),
                          at,
                          {},
                          {},
                          {}};
      if (const auto before = holders_.find(call.made); before != holders_.end())
        life.follows = before->second;
      text += " → " + life.label;
      holders_[call.made] = timeline.lives.size();
      timeline.lives.push_back(std::move(life));
    } else if (call.op == Op::GetSymbol && call.made != nullptr && holders_.contains(call.object)) {
      holders_[call.made] = holders_[call.object]; // A symbol stands for its program.
    }
    timeline.rows[at] = {.lane = laneOf(call.step),
                         .text = text,
                         .error = !call.returned                 ? "never returned"
                                  : call.result == Errc::Success ? ""
                                                                 : std::string(name(call.result))};
  }

  void keepFrom(Position first) {
    timeline.rows.erase(timeline.rows.begin(), timeline.rows.find(first));
    std::vector<Timeline::Life> kept;
    std::map<std::size_t, std::size_t> moved;
    for (std::size_t i = 0; i < timeline.lives.size(); ++i) {
      Timeline::Life &life = timeline.lives[i];
      std::erase_if(life.uses, [&](Position use) { return use < first; });
      if (life.begins < first && life.uses.empty() && life.ends < first)
        continue;
      const auto before = moved.find(life.follows.value_or(SIZE_MAX));
      life.follows = before == moved.end() ? std::nullopt : std::optional(before->second);
      moved[i] = kept.size();
      kept.push_back(std::move(life));
    }
    timeline.lives = std::move(kept);
  }

  const Scenario &scenario_;
  model::Script script_;
  std::map<model::Index, Position> starts_;
  std::map<model::Index, std::size_t> libraries_;
  std::map<const void *, std::size_t> holders_;
  std::map<HandleKind, std::size_t> made_;
};

} // namespace

Timeline timelineOf(const Scenario &scenario, std::span<const Moment> moments) {
  return TimelineBuilder(scenario, moments).timeline;
}

} // namespace tenure::properties
