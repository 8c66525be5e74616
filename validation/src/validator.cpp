#include "tenure/validation/validator.h"

#include "diagnostics.h"

namespace tenure::validation {

bool canBeWaived(model::Rule rule) {
  return rule == model::Rule::DestroyInFlight || rule == model::Rule::DestroyOrder ||
         rule == model::Rule::CrossContext;
}

bool Validator::begin(CallRecord &call) {
  try {
    tracker_.before(call);
  } catch (const Diagnostic &diagnostic) {
    call.waived = report_(diagnostic) && canBeWaived(diagnostic.rule);
    if (!call.waived)
      call.refusal = diagnostic.rule;
    if (options_.refuses && !call.waived)
      tracker_.refuseDestroy(call);
    else
      tracker_.applyDestroy(call);
    return call.waived;
  }
  reportLeaks(call.results, "shutdown"); // A shutdown that finds a leak is still a valid call.
  return true;
}

void Validator::end(CallRecord &call) {
  tracker_.after(call);
  if (call.driverStopped)
    report_(diagnose::driverStopped(call));
}

void Validator::reportLeaks(const std::vector<Ref> &leaks, std::string_view when) {
  // If only one is reported, what is left in a context says more than the context does.
  for (const bool deferred : {false, true})
    for (const Ref &object : leaks)
      if (deferred == (options_.oneLeak && object->kind == HandleKind::Context) &&
          !report_(diagnose::leak(*object, when)) && options_.oneLeak)
        return;
}

std::vector<Ref> Validator::exit() {
  std::vector<Ref> left = tracker_.alive();
  reportLeaks(left, "exit");
  checkShutDown();
  return left;
}

void Validator::checkShutDown() {
  if (tracker_.starts() != 0 && !options_.midway)
    report_(diagnose::neverShutDown(tracker_.started()));
}

} // namespace tenure::validation
