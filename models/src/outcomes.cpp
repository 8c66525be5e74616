// How the model compares one step's outcome with what it should have been.
#include "model_state.h"

#include <algorithm>

namespace tenure::model {

/// Returns whether the step worked.
bool ModelState::mustWork() {
  if (seen().outcome == Outcome::Done)
    return true;
  if (!mayFail())
    violate(seen().outcome == Outcome::NotFound ? Rule::LostSymbol : Rule::SpuriousError,
            "the step should work{}, but failed: {}",
            seen().faults != 0 ? " or name the injected failure" : "", seen().error);
  return false;
}

void ModelState::mustFail(Rule otherwise, std::string_view because) {
  if (seen().outcome == Outcome::Done)
    violate(otherwise, "the step worked, though {}", because);
  reached().mark(Situation::StepRefused);
}

void ModelState::mustNotWait() const {
  // In a block any step may end a context, by dropping its own copy of a handle.
  if (waited() && now_.alone)
    violate(Rule::NeedlessWait, "the step waited for the device");
}

/// Checks a step that needs a device. Returns whether it can have one.
bool ModelState::usable() {
  if (exited_)
    mustFail(Rule::AfterShutdown, "the runtime has shut down");
  else if (!devicesOf(action().context)[action().device])
    mustFail(Rule::CrossContext, "the device is not in the context");
  else
    return true;
  return false;
}

/// The image that the step's symbol stands for, if the step can go on.
std::optional<LoadedImage> ModelState::mustFind(bool stale) {
  if (!usable())
    return std::nullopt;
  const Action &step = action();
  const auto found =
      stale ? std::nullopt : loaded_.select(step.symbol, step.library, step.device, reached());
  if (!found) {
    reached().mark(Situation::IdOutlivesName, stale);
    reached().mark(Situation::CallSiteOutlivesLibrary,
                   step.library != none &&
                       loaded_.life(step.library).is(LibraryLife::State::Unloaded));
    mustFail(Rule::StaleSymbol,
             "no loaded image that it may use has the name and suits the device");
    // For a bundle, SYCL prescribes the error of a bad argument.
    if (seen().outcome != Outcome::NotFound && step.step.verb != Verb::Bundle &&
        claims().recoversFromFaults && !mayFail())
      violate(Rule::SpuriousError, "the name should not be found, but the error is: {}",
              seen().error);
  }
  return found;
}

std::string ModelState::describe(std::uint32_t tag) const {
  const auto found = std::ranges::find(script().images, tag, &Image::tag);
  if (found == script().images.end())
    return "unknown code";
  return fmt::format("the {} image of {}", found->target, found->owner);
}

void ModelState::checkResult(const PendingWork &work, bool mustHaveRun) const {
  const ProbeResult &expected = work.expected;
  const ProbeResult &result = seen(work.step).result;
  // The result of a `compute` is in its allocation, and is checked when that is fetched.
  if (result == expected || (result.image == 0 && !mustHaveRun) ||
      action(work.step).step.verb == Verb::Compute)
    return;
  const std::string &kernel = script().symbols[action(work.step).symbol].name;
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
