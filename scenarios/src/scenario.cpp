#include "tenure/scenarios/scenario.h"

#include <algorithm>

namespace tenure::scenario {

model::Script Scenario::resolve() const {
  constexpr std::size_t roomForTeardown = 16;
  model::Script script;
  script.actions.reserve(lines.size() + roomForTeardown);
  for (const Line &line : lines)
    script.add(line.step, line.block, line.thread);
  return script;
}

std::size_t Scenario::count(Topic topic) const {
  std::size_t total = 0;
  for (const Line &line : lines)
    total += static_cast<std::size_t>(std::ranges::count(line.choices, topic, &Choice::topic));
  return total;
}

Scenario Scenario::without(Topic topic) const {
  Scenario copy = *this;
  for (Line &line : copy.lines)
    std::erase_if(line.choices, [&](const Choice &choice) { return choice.topic == topic; });
  return copy;
}

} // namespace tenure::scenario
