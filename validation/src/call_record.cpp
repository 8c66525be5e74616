#include "tenure/validation/call_record.h"

#include <fmt/core.h>

#include <algorithm>

namespace tenure::validation {

std::string Object::label() const { return fmt::format("{}#{}", name(kind), number); }

const Ref &CallRecord::object(std::optional<HandleKind> wanted) const {
  static const auto *const none = new Ref; // Calls are made late in exit too.
  const auto found = std::ranges::find(handles, wanted, &Named::kind);
  return found == handles.end() ? *none : found->object;
}

std::vector<Ref> CallRecord::objects() const {
  std::vector<Ref> objects;
  const auto add = [&](const Ref &object) {
    constexpr std::size_t most = 64;
    if (object && object->kind != HandleKind::Device && objects.size() < most &&
        std::ranges::count(objects, object) == 0)
      objects.push_back(object);
  };
  for (const CallRecord::Named &named : handles)
    add(named.object);
  std::ranges::for_each(used, add);
  std::ranges::for_each(results, add);
  return objects;
}

std::string CallRecord::text() const {
  std::string text = site.function;
  if (effect != Effect::Stop && text != "exit")
    for (const Ref &object : objects())
      text += (std::ranges::count(results, object) != 0 ? " → " : " ") + object->label();
  return text;
}

} // namespace tenure::validation
