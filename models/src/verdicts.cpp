// How the model compares one step's outcome with what it should have been.
#include "world.h"

#include <algorithm>

namespace tenure::model {

/// Whether the step had a reason to fail that is none of the subject's making. One failed build is
/// no such reason, because the subject must try again.
bool World::disturbed() const {
  const bool gaveUp = seen().buildAttempts > 1 && seen().build != BuildEnd::Built;
  const bool buildWasHit = seen().buildFaults != 0 || seen().deviceFull;
  return now_.exits || seen().faults > seen().buildFaults || (gaveUp && buildWasHit);
}

/// Returns whether it did.
bool World::mustWork() {
  if (seen().outcome == Outcome::Done)
    return true;
  if (!disturbed())
    violate(seen().outcome == Outcome::NotFound ? Rule::LostSymbol : Rule::SpuriousError,
            "the step should work, but failed: {}", seen().error);
  return false;
}

void World::mustFail(Rule otherwise, std::string_view because) {
  if (seen().outcome == Outcome::Done)
    violate(otherwise, "the step worked, though {}", because);
  reached_->mark(Situation::StepRefused);
}

void World::mustNotWait() const {
  // In a block any step may end a context, by letting go of its own copy of a handle.
  if (seen().waits != 0 && now_.alone)
    violate(Rule::NeedlessWait, "the step waited for the device");
}

/// Judges a step that needs a device. Returns whether nothing stands in its way.
bool World::usable() {
  const std::vector<std::uint8_t> &own = script_->actions[action().context].step.devices;
  if (exited_)
    mustFail(Rule::AfterShutdown, "the runtime has shut down");
  else if (std::ranges::count(own, action().device) == 0)
    mustFail(Rule::CrossContext, "the device is not in the context");
  else
    return true;
  return false;
}

/// The image that the step's symbol stands for, if the step can go on.
std::optional<Instance> World::mustFind(bool stale) {
  if (!usable())
    return std::nullopt;
  const Action &step = action();
  const auto found =
      stale ? std::nullopt : catalogue_.select(step.symbol, step.library, step.device, *reached_);
  if (!found) {
    reached_->mark(Situation::IdOutlivesName, stale);
    reached_->mark(Situation::CallSiteOutlivesLibrary,
                   step.library != none &&
                       catalogue_.life(step.library).is(LibraryLife::State::Unloaded));
    mustFail(Rule::StaleSymbol,
             "no loaded image that it may use has the name and suits the device");
  }
  return found;
}

std::string World::describe(std::uint32_t tag) const {
  const auto found = std::ranges::find(script_->images, tag, &Image::tag);
  if (found == script_->images.end())
    return "unknown code";
  return fmt::format("the {} image of {}", found->target, found->owner);
}

void World::checkResult(const Work &work, bool mustHaveRun) const {
  const ProbeResult &expected = work.expected;
  const ProbeResult &result = seen_[work.step].result;
  if (result == expected || (result.image == 0 && !mustHaveRun))
    return;
  const std::string &kernel = script_->symbols[script_->actions[work.step].symbol].name;
  Violation violation{Rule::WrongKernel, {}, work.step};
  if (result.image == 0) {
    violation.message = fmt::format("kernel {} was waited for, but has not run", kernel);
  } else if (result.image != expected.image) {
    violation.message = fmt::format("kernel {} ran from {}, not from {}", kernel,
                                    describe(result.image), describe(expected.image));
  } else if (result.kernel != expected.kernel) {
    violation.message = fmt::format("another kernel of its image ran instead of {}", kernel);
  } else if (result.callees != expected.callees) {
    violation.message = fmt::format("kernel {} called a function of the wrong image", kernel);
  } else {
    violation.rule = Rule::WrongArguments;
    violation.message = fmt::format("kernel {} computed {} from its arguments, not {}", kernel,
                                    result.value, expected.value);
  }
  throw violation;
}

} // namespace tenure::model
