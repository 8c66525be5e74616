#include "barrier_waits.h"

#include "process_state.h"

#include <fmt/core.h>

#include <algorithm>

namespace tenure::checker {
namespace {

using model::Rule;
using Wait = BarrierWaits::Wait;

void reportDivergence(Actor &actor, std::span<const Wait> waiting, std::uint32_t first,
                      bool wholeGroup) {
  const auto there = std::ranges::find_if(waiting, [&](const Wait &wait) {
    return wait.site != nullptr && wait.ofWholeGroup == wholeGroup;
  });
  const auto missing =
      std::ranges::find_if(waiting, [&](const Wait &wait) { return wait != *there; });
  const std::array<Address, 2> sites{there->code, missing->code};
  if (actor.repeats(Rule::DivergentBarrier, sites[0]))
    return;
  const Command &command = *actor.command;
  const auto nameOf = [&](auto place) {
    return Actor::nameOf(command, first + static_cast<std::uint32_t>(place - waiting.begin()));
  };
  Diagnostic diagnostic{
      {Rule::DivergentBarrier,
       fmt::format(
           "in {}, only {} of a {}'s {} work-items come to a barrier or a group function: {} {}",
           command.name, std::ranges::count(waiting, *there), wholeGroup ? "group" : "sub-group",
           waiting.size(), nameOf(missing), sites[1] == 0 ? "has ended" : "waits at another"),
       {}},
      {{nameOf(there) + " waits", {.function = "", .stack = numberStack({sites.data(), 1})}}}};
  if (sites[1] != 0)
    diagnostic.notes.push_back(
        {nameOf(missing) + " waits", {.function = "", .stack = numberStack({&sites[1], 1})}});
  diagnostic.notes.push_back({"the kernel was launched", command.queued});
  actor.reportFirst(sites[0], 0, std::move(diagnostic));
}

} // namespace

void BarrierWaits::pass(Actor &actor, std::uint32_t firstOfGroup, unsigned first, unsigned count,
                        bool wholeGroup) {
  const std::span waiting = std::span(waits_).subspan(first, count);
  if (std::ranges::adjacent_find(waiting, std::not_equal_to()) != waiting.end() &&
      !std::exchange(isOutOfStep_, true))
    reportDivergence(actor, waiting, firstOfGroup + first, wholeGroup);
  for (Wait &wait : waiting)
    wait = wait.ofWholeGroup && !wholeGroup ? wait : Wait();
}

} // namespace tenure::checker
