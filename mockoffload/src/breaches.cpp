#include "breaches.h"

#include <fmt/core.h>

namespace tenure::mock {
namespace {

using model::Rule;
using Scene = Breach::Scene;

Scene madeAt(const Object &object) { return {object.label() + " was made", object.made}; }

Scene destroyedAt(const Object &object) {
  return {object.label() + " was destroyed", object.destroyed};
}

Breach tell(Rule rule, std::string message, std::vector<Scene> scenes) {
  std::erase_if(scenes, [](const Scene &scene) { return scene.site.function == nullptr; });
  return {{rule, std::move(message), {}}, std::move(scenes)};
}

std::string some(HandleKind kind) {
  return kind == HandleKind::Memory
             ? "memory"
             : fmt::format("{} {}", kind == HandleKind::Event ? "an" : "a", name(kind));
}

std::string placed(const Object &object) {
  return object.label() + (object.context ? " of " + object.context->label() : "");
}

Breach stale(const Deed &deed, const Object &object) {
  const Object &old = *object.predecessor;
  return tell(Rule::StaleHandle,
              fmt::format("{} is given the address of {}, which now names {}", deed.site.function,
                          old.label(), placed(object)),
              {madeAt(old.owner()),
               destroyedAt(old.owner()),
               {object.label() + " took the address", object.made},
               {"the old handle was used", deed.site}});
}

} // namespace

std::string Object::label() const { return fmt::format("{}#{}", name(kind), number); }

Breach Books::leakOf(const Object &object, std::string_view when) {
  return tell(Rule::Leak, fmt::format("{} is still alive at {}", object.label(), when),
              {madeAt(object)});
}

Breach Books::neverShutDown() const {
  return tell(Rule::Leak, "the offload layer was started, and never shut down",
              {{"it was started", started_}});
}

namespace breach {

Breach afterShutdown(const Deed &deed, const Site &started, const Site &stopped) {
  return tell(
      Rule::AfterShutdown,
      fmt::format("{} is called while the offload layer is shut down", deed.site.function),
      {{"it was started", started}, {"it was shut down", stopped}, {"it was called", deed.site}});
}

Breach unknown(const Deed &deed, HandleKind kind, bool destroys, bool forgetful) {
  return tell(destroys && forgetful ? Rule::DoubleDestroy : Rule::UseAfterDestroy,
              fmt::format("{} is given {} that was {}never made", deed.site.function, some(kind),
                          forgetful ? "destroyed long ago, or " : ""),
              {{"it was used", deed.site}});
}

Breach wrongKind(const Deed &deed, HandleKind wanted, const Object &object) {
  if (object.predecessor && object.predecessor->kind == wanted)
    return stale(deed, object);
  return tell(Rule::StaleHandle,
              fmt::format("{} wants {}, but the address now names {}", deed.site.function,
                          some(wanted), object.label()),
              {madeAt(object), {"it was used", deed.site}});
}

Breach ofLife(Rule rule, const Deed &deed, const Object &object) {
  const Object &owner = object.owner();
  const Scene destroying{owner.label() + " was destroyed", deed.site};
  if (rule == Rule::DestroyOrder) {
    const Object &child = *owner.children.front();
    return tell(rule, fmt::format("{} is destroyed before its {}", owner.label(), child.label()),
                {madeAt(owner), madeAt(child), destroying});
  }
  if (rule == Rule::DestroyInFlight)
    return tell(rule, owner.label() + " is destroyed while work that uses it is in flight",
                {madeAt(owner), {"the work was queued", owner.used}, destroying});
  const bool ofEvent =
      deed.act == Act::Poll && deed.object(HandleKind::Event) && object.kind == HandleKind::Queue;
  return tell(
      rule,
      fmt::format("{} is given {}{}{}, which was destroyed", deed.site.function,
                  &owner != &object ? "a symbol of " : "", ofEvent ? "an event of " : "",
                  owner.label()),
      {madeAt(owner),
       destroyedAt(owner),
       {rule == Rule::DoubleDestroy ? "it was destroyed again" : "it was used", deed.site}});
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
Breach misplaced(const Deed &deed, const Object &object, const Object &with) {
  const auto succeeds = [](const Object &heir) {
    return heir.predecessor && heir.predecessor->kind == heir.kind;
  };
  if (succeeds(object) && fits(*object.predecessor, with))
    return stale(deed, object);
  if (succeeds(with) && fits(object, *with.predecessor))
    return stale(deed, with);
  return tell(Rule::CrossContext,
              fmt::format("{} uses {} with {}, of another context or device", deed.site.function,
                          placed(object), with.label()),
              {madeAt(object.owner()), madeAt(with), {"they were used together", deed.site}});
}

Breach wrongDevice(const Deed &deed, const Object &object) {
  if (object.predecessor && object.predecessor->device == deed.device)
    return stale(deed, object);
  return tell(
      Rule::CrossContext,
      fmt::format("{} uses {} on another device than its own", deed.site.function, placed(object)),
      {madeAt(object.owner()), {"it was used", deed.site}});
}

} // namespace breach
} // namespace tenure::mock
