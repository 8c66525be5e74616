#include "sycl/judge.h"

#include "sycl/plan.h"
#include "tenure/error.h"
#include "tenure/models/model.h"

#include <fmt/core.h>

#include <bit>
#include <iomanip>

namespace tenure::properties {
namespace {

using model::Index;
using model::Verb;

/// SYCL's public API shows no builds, no waits of the driver's and no cache.
constexpr model::Claims whatSyclShows{.buildsOnce = false,
                                      .warmLaunches = false,
                                      .releasesAtOnce = false,
                                      .recoversFromFaults = false,
                                      .waitsOnlyIfNeeded = false,
                                      .remembersEnds = false,
                                      .listsObjects = false,
                                      .syclEvents = true,
                                      .ordersAccesses = true};

/// The steps as the interpreter does them, and then the release of what is left.
model::Script interpretedScript(const Scenario &steps) {
  model::Script script = steps.resolve();
  for (model::Action &action : script.actions) {
    model::Step &step = action.step;
    if (step.verb == Verb::Fill)
      step.number = filledByte(step) * 0x01010101U;
    if (step.verb == Verb::Drop && script.actions[action.uses[0]].made == model::ObjectKind::Memory)
      step.verb = Verb::Free;
    // The runtime's devices are not the model's four, and no step names one outside its context.
    action.device = 0;
    std::ranges::fill(step.devices, 0);
  }
  script.addTeardown();
  return script;
}

/// Returns whether the interpreter got to the file's end.
bool readObservations(std::istream &file, const model::Script &script,
                      std::span<model::Observation> seen) {
  std::string outcome;
  for (Index step = 0; file >> step && step < seen.size();) {
    model::Observation &each = seen[step];
    file >> outcome >> each.answer;
    for (std::uint32_t &word : each.words)
      file >> word;
    file >> std::quoted(each.error);
    if (outcome == "no-device")
      throw Error(Errc::Unavailable,
                  "the runtime lists fewer GPUs than the scenario uses; a search "
                  "needs two, and TENURE_MOCK_DEVICES chooses them");
    using enum model::Outcome;
    each.outcome = outcome == "done" ? Done : outcome == "failed" ? Refused : Skipped;
    const model::Step &written = script.actions[step].step;
    if (written.verb == Verb::Launch) {
      each.result = std::bit_cast<model::ProbeResult>(each.words);
      if (each.outcome == Done && !each.answer) // The process ended before it was waited for.
        each.outcome = Skipped;
    }
    if (written.is(model::StepInfo::EndsWithWait))
      each.waitOutcome = each.outcome;
  }
  file.clear();
  return file >> outcome && outcome == "end";
}

/// The interpreter has no clock, because a shared one would order its threads. The order of the
/// lines does as well: a launch is always a loaded library's own, so a step has one right result in
/// any order of its block. But a wait on a later line may have come before another thread's event.
void setTimes(const model::Script &script, std::span<model::Observation> seen) {
  for (std::size_t step = 0; step < seen.size(); ++step) {
    seen[step].began = 2 * step;
    seen[step].ended = (2 * step) + 1;
    const model::Action &action = script.actions[step];
    if (action.step.verb == Verb::Poll && seen[step].outcome == model::Outcome::Done &&
        !seen[step].answer && script.actions[action.uses[0]].block != 0)
      seen[step].outcome = model::Outcome::Skipped;
  }
}

std::optional<model::Violation> firstViolation(const model::Script &script,
                                               std::span<const model::Observation> seen) {
  model::Situations reached;
  model::Model model({script, seen, whatSyclShows, reached});
  const auto size = static_cast<Index>(script.actions.size());
  for (Index begin = 0, end = 0; begin < size; begin = end) {
    const std::uint32_t block = script.actions[begin].block;
    for (end = begin + 1; block != 0 && end < size && script.actions[end].block == block;)
      ++end;
    if (std::optional<model::Violation> broken = model.checkSteps(begin, end)) {
      broken->step = broken->step.value_or(begin);
      return broken;
    }
  }
  return std::nullopt;
}

} // namespace

std::optional<report::Finding> judgeSyclRun(const Scenario &steps, std::istream &observations) {
  const model::Script script = interpretedScript(steps);
  std::vector<model::Observation> seen(script.actions.size());
  for (model::Observation &teardown : std::span(seen).subspan(steps.lines.size()))
    teardown.outcome = model::Outcome::Done;
  if (!readObservations(observations, script, seen))
    return report::Finding{.rule = model::Rule::WrongStatus,
                           .message = "the program exits before the scenario has ended"};
  setTimes(script, seen);
  const std::optional<model::Violation> broken = firstViolation(script, seen);
  if (!broken)
    return std::nullopt;
  report::Finding finding{.rule = broken->rule, .message = broken->message};
  // The model's images are for the host, and these are for whatever the compiler chose.
  const std::string image = fmt::format("the {} image of ", model::hostTarget);
  for (std::size_t at = 0; (at = finding.message.find(image)) != std::string::npos;)
    finding.message.erase(at, image.size());
  const scenario::Line &blamed =
      steps.lines[std::min<std::size_t>(*broken->step, steps.lines.size() - 1)];
  finding.message = fmt::format("'{}': {}", scenario::write(blamed.step), finding.message);
  // Names and values change as the scenario shrinks, so they are no part of the kind.
  finding.kind = fmt::format("{} {}", id(finding.rule), seen[*broken->step].error);
  finding.reproducer = {.line = blamed.number};
  return finding;
}

} // namespace tenure::properties
