// What an injected failure excuses: the step that it hit, and the work and values that it touched.
// Everything else is checked as if nothing had failed.
#include "model_state.h"

namespace tenure::model {

DeviceSet ModelState::devicesOf(Index context) const {
  const Action &maker = action(context);
  DeviceSet members;
  for (const std::uint8_t device : maker.step.devices)
    members.set(device);
  for (std::size_t device = 0; maker.step.verb == Verb::Default && device < devices.size();
       ++device)
    members[device] = devices[device].platform == devices[maker.device].platform;
  return members;
}

/// Whether the step had a reason to fail that the subject did not cause, and gave that reason. One
/// failed build is no such reason for a subject that claims to try again.
bool ModelState::mayFail() const {
  const bool strict = claims().recoversFromFaults;
  const auto names = [&](Cause cause) { return !strict || seen().cause == cause; };
  if (now_.exits && names(Cause::ShutDown))
    return true;
  if (seen().cause == Cause::DeviceLost) { // It may be reported again without a new call.
    DeviceSet used;
    used[action().device] = true;
    for (const Index object : action().uses)
      used[action(object).device] = true;
    if ((used & seen().lostDevices).any())
      return true;
  }
  const bool gaveUp = !strict || (seen().buildAttempts > 1 && seen().build != BuildResult::Built);
  const bool buildWasHit = seen().buildFaults != 0 || seen().deviceFull;
  return names(Cause::Fault) && (seen().faults > seen().buildFaults || (gaveUp && buildWasHit));
}

void ModelState::noteFaults(std::span<const Index> steps, Batch &batch) {
  for (const Index step : steps) {
    const Observation &observed = seen(step);
    lostDevices_ |= observed.lostDevices;
    afterFault_ = afterFault_ || observed.faults != 0;
    batch.waitFailed = batch.waitFailed || observed.waitFaults != 0;
    batch.heapFailed = batch.heapFailed || observed.heapFailed();
    if (observed.workerFaults != 0) { // A worker may do any of these for any context.
      afterFault_ = batch.waitFailed = batch.heapFailed = true;
      for (auto &[index, context] : contexts_)
        context.reportsDue = 0;
    }
    // Any step may find a dropped queue finished, and then needs memory to report its assert.
    if (const auto context = contexts_.find(action(step).context);
        observed.heapFailed() && context != contexts_.end())
      context->second.reportsDue = 0;
  }
}

/// For work that is left when its context or the runtime ends, which is its last chance to run.
bool ModelState::hasRunByTheEnd(const PendingWork &work) const {
  return !now_.waitFailed && !isLost(work.step);
}

/// A failed wait says nothing of the work. Only a context that is ending has no later chance to
/// ask.
void ModelState::checkReleases() {
  for (const Index context : seen().releasedOnFailedWait)
    if (claims().recoversFromFaults && !exited_ && contexts_.contains(context))
      throw Violation{Rule::DestroyInFlight,
                      fmt::format("a program or memory of context {} was destroyed under work "
                                  "whose only wait had failed",
                                  nameOf(context)),
                      now_.step};
}

} // namespace tenure::model
