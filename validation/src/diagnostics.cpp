#include "diagnostics.h"

#include <fmt/core.h>

namespace tenure::validation {
namespace {

using model::Rule;
using Note = Diagnostic::Note;

Note madeAt(const Object &object) { return {object.label() + " was made", object.made}; }

Note destroyedAt(const Object &object) {
  return {object.label() + " was destroyed", object.destroyed};
}

Diagnostic diagnostic(Rule rule, std::string message, std::vector<Note> notes) {
  std::erase_if(notes, [](const Note &note) { return note.site.function == nullptr; });
  return {{rule, std::move(message), {}}, std::move(notes)};
}

std::string withArticle(HandleKind kind) {
  return kind == HandleKind::Memory
             ? "memory"
             : fmt::format("{} {}", kind == HandleKind::Event ? "an" : "a", name(kind));
}

std::string withContext(const Object &object) {
  return object.label() + (object.context ? " of " + object.context->label() : "");
}

Diagnostic stale(const CallRecord &call, const Object &object) {
  const Object &old = *object.predecessor;
  return diagnostic(Rule::StaleHandle,
                    fmt::format("{} is given the address of {}, which now names {}",
                                call.site.function, old.label(), withContext(object)),
                    {madeAt(old.owner()),
                     destroyedAt(old.owner()),
                     {object.label() + " took the address", object.made},
                     {"the old handle was used", call.site}});
}

} // namespace

namespace diagnose {

Diagnostic leak(const Object &object, std::string_view when) {
  return diagnostic(Rule::Leak, fmt::format("{} is still alive at {}", object.label(), when),
                    {madeAt(object)});
}

Diagnostic neverShutDown(const CallOrigin &started) {
  return diagnostic(Rule::Leak, "the offload layer was started, and never shut down",
                    {{"it was started", started}});
}

Diagnostic driverStopped(const CallRecord &call) {
  return diagnostic(Rule::AfterShutdown,
                    fmt::format("{} is called while liboffload is not running", call.site.function),
                    {{"it was called", call.site}});
}

Diagnostic afterShutdown(const CallRecord &call, const CallOrigin &started,
                         const CallOrigin &stopped) {
  return diagnostic(
      Rule::AfterShutdown,
      fmt::format("{} is called while the offload layer is shut down", call.site.function),
      {{"it was started", started}, {"it was shut down", stopped}, {"it was called", call.site}});
}

Diagnostic unknown(const CallRecord &call, HandleKind kind, bool destroys, bool truncated) {
  return diagnostic(destroys && truncated ? Rule::DoubleDestroy : Rule::UseAfterDestroy,
                    fmt::format("{} is given {} that was {}never made", call.site.function,
                                withArticle(kind), truncated ? "destroyed long ago, or " : ""),
                    {{"it was used", call.site}});
}

Diagnostic wrongKind(const CallRecord &call, HandleKind wanted, const Object &object) {
  if (object.predecessor && object.predecessor->kind == wanted)
    return stale(call, object);
  return diagnostic(Rule::StaleHandle,
                    fmt::format("{} wants {}, but the address now names {}", call.site.function,
                                withArticle(wanted), object.label()),
                    {madeAt(object), {"it was used", call.site}});
}

Diagnostic ofLife(Rule rule, const CallRecord &call, const Object &object) {
  const Object &owner = object.owner();
  const Note destroying{owner.label() + " was destroyed", call.site};
  if (rule == Rule::DestroyOrder) {
    const Object &child = *owner.children.front();
    return diagnostic(rule,
                      fmt::format("{} is destroyed before its {}", owner.label(), child.label()),
                      {madeAt(owner), madeAt(child), destroying});
  }
  if (rule == Rule::DestroyInFlight)
    return diagnostic(rule, owner.label() + " is destroyed while work that uses it is in flight",
                      {madeAt(owner), {"the work was queued", owner.used}, destroying});
  const bool ofEvent = call.effect == Effect::Poll && call.object(HandleKind::Event) &&
                       object.kind == HandleKind::Queue;
  return diagnostic(
      rule,
      fmt::format("{} is given {}{}{}, which was destroyed", call.site.function,
                  &owner != &object ? "a symbol of " : "", ofEvent ? "an event of " : "",
                  owner.label()),
      {madeAt(owner),
       destroyedAt(owner),
       {rule == Rule::DoubleDestroy ? "it was destroyed again" : "it was used", call.site}});
}

bool fits(const Object &object, const Object &with) {
  if (with.kind == HandleKind::Context)
    return !object.context || object.context.get() == &with;
  return (!object.context || !with.context || object.context == with.context) &&
         (object.device == 0 || with.device == 0 || object.device == with.device ||
          object.kind == HandleKind::Memory);
}

/// An object in the wrong place is an old handle if what stood at its address before would have
/// been in the right one.
Diagnostic misplaced(const CallRecord &call, const Object &object, const Object &with) {
  const auto reusesAddress = [](const Object &each) {
    return each.predecessor && each.predecessor->kind == each.kind;
  };
  if (reusesAddress(object) && fits(*object.predecessor, with))
    return stale(call, object);
  if (reusesAddress(with) && fits(object, *with.predecessor))
    return stale(call, with);
  return diagnostic(Rule::CrossContext,
                    fmt::format("{} uses {} with {}, of another context or device",
                                call.site.function, withContext(object), with.label()),
                    {madeAt(object.owner()), madeAt(with), {"they were used together", call.site}});
}

Diagnostic wrongDevice(const CallRecord &call, const Object &object) {
  if (object.predecessor && object.predecessor->device == call.device)
    return stale(call, object);
  return diagnostic(Rule::CrossContext,
                    fmt::format("{} uses {} on another device than its own", call.site.function,
                                withContext(object)),
                    {madeAt(object.owner()), {"it was used", call.site}});
}

} // namespace diagnose
} // namespace tenure::validation
