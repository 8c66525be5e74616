#include "expectations.h"

#include <fmt/core.h>

#include <algorithm>

namespace tenure::executor {
namespace {

using model::Index;
using model::Outcome;
using model::StepInfo;
using model::Verb;

bool failed(const model::Observation &seen) {
  return seen.outcome != Outcome::Done || seen.waitFailed();
}

std::string whyItFailed(const model::Observation &seen) {
  return seen.outcome == Outcome::Skipped ? "something that it uses was never made" : seen.error;
}

} // namespace

std::string Expectations::failureOfRan(const model::Step &expect, Index launch) {
  const std::string wanted = expect.symbol.empty()
                                 ? expect.library
                                 : fmt::format("{} for {}", expect.library, expect.symbol);
  if (failed(seen_[launch]))
    return fmt::format("expected {} to run, but the launch failed: {}", wanted,
                       whyItFailed(seen_[launch]));
  devices_.finishWork();
  if (byTag_.empty())
    for (const model::Image &image : script_.images)
      byTag_.emplace(image.tag, &image);
  const model::Image *ran = byTag_[seen_[launch].result.image];
  if (ran == nullptr)
    return fmt::format("expected {} to run, but nothing did", wanted);
  if (ran->owner != expect.library || (!expect.symbol.empty() && ran->target != expect.symbol))
    return fmt::format("expected {} to run, but {} for {} did", wanted, ran->owner, ran->target);
  return "";
}

std::string Expectations::failureOfError(const model::Step &expect, Index step) const {
  if (!failed(seen_[step]))
    return "expected an error, but the step worked";
  if (seen_[step].error.find(expect.symbol) == std::string::npos)
    return fmt::format("expected an error naming {}, but it was: {}", expect.symbol,
                       whyItFailed(seen_[step]));
  return "";
}

std::string Expectations::failure(const model::Step &expect, Latest latest) {
  if (expect.verb == Verb::ExpectPrograms) {
    const std::size_t alive = ledger_.livePrograms();
    return alive == expect.number || !countsApply_
               ? ""
               : fmt::format("expected {} programs, but found {}", expect.number, alive);
  }
  const Index read = expect.verb == Verb::ExpectValue ? latest.read : latest.step;
  const Index about = expect.verb == Verb::ExpectRan ? latest.launch : read;
  if (about == model::none)
    return "this thread has no step above that it could be about";
  if (expect.verb == Verb::ExpectRan)
    return failureOfRan(expect, about);
  if (expect.verb == Verb::ExpectError)
    return failureOfError(expect, about);
  if (failed(seen_[about]))
    return fmt::format("expected {}, but the read failed: {}", expect.number,
                       whyItFailed(seen_[about]));
  return seen_[about].value == expect.number
             ? ""
             : fmt::format("expected {}, but read {}", expect.number, seen_[about].value);
}

void Expectations::check(Index begin, Index end) {
  const Latest before = latest_;
  Latest inThread = before;
  for (Index index = begin; index < end; ++index) {
    const model::Action &action = script_.actions[index];
    if (index != begin && action.thread != script_.actions[index - 1].thread)
      inThread = before;
    if (action.step.is(StepInfo::Expectation)) {
      if (std::string wrong = failure(action.step, inThread); !wrong.empty())
        throw model::Violation{model::Rule::Expectation, std::move(wrong), index};
    } else if (action.step.acts()) {
      inThread.step = latest_.step = index;
      if (action.step.is(StepInfo::Launches))
        inThread.launch = latest_.launch = index;
      if (action.step.is(StepInfo::ReadsValue))
        inThread.read = latest_.read = index;
    }
  }
}

} // namespace tenure::executor
