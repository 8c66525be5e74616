#include "item_order.h"

#include <algorithm>

namespace tenure::checker {

bool ItemClock::knows(Stamp stamp) const {
  const auto run = std::ranges::upper_bound(runs_, stamp.item, {}, &Run::end);
  return run != runs_.end() && run->first <= stamp.item && stamp.phase < run->phase;
}

void ItemClock::add(std::uint32_t first, std::uint32_t count, std::uint32_t phase) {
  ItemClock one;
  if (phase != 0)
    one.runs_ = {{first, std::uint64_t{first} + count, phase}};
  join(one);
}

void ItemClock::join(const ItemClock &other) {
  constexpr std::size_t mostRuns = 64;
  if (other.empty())
    return;
  std::vector<Run> joined;
  joined.reserve(runs_.size() + other.runs_.size());
  std::array<std::span<const Run>, 2> left{runs_, other.runs_};
  for (std::uint64_t at = 0; !left[0].empty() || !left[1].empty();) {
    Run next{at, UINT64_MAX, 0};
    for (const std::span<const Run> runs : left)
      if (!runs.empty()) {
        const bool inside = runs.front().first <= at;
        next.end = std::min(next.end, inside ? runs.front().end : runs.front().first);
        next.phase = std::max(next.phase, inside ? runs.front().phase : 0);
      }
    if (!joined.empty() && joined.back().end == at && joined.back().phase == next.phase)
      joined.back().end = next.end;
    else if (next.phase != 0)
      joined.push_back(next);
    at = next.end;
    for (std::span<const Run> &runs : left)
      runs = runs.subspan(!runs.empty() && runs.front().end == at ? 1 : 0);
  }
  if (joined.size() > mostRuns) {
    const auto merged = std::span(joined).first(joined.size() - (mostRuns / 2));
    merged.back() = {merged.front().first, merged.back().end,
                     std::ranges::max(merged, {}, &Run::phase).phase};
    joined.erase(joined.begin(), joined.begin() + std::ssize(merged) - 1);
  }
  runs_ = std::move(joined);
}

void ItemOrder::Group::begin(std::uint32_t firstItem, std::uint32_t count, std::uint32_t lanes) {
  static_cast<Team &>(*this) = {firstItem, count};
  subGroupShift = static_cast<unsigned>(std::countr_zero(lanes));
  latestPhase = 0;
  items.clear();
  subGroups.clear();
  for (std::uint32_t lane = 0; lane < count; lane += lanes)
    subGroups.push_back({firstItem + lane, std::min(lanes, count - lane)});
}

void ItemOrder::passBarrier(Group &group, unsigned first, bool wholeGroup) {
  Team &team = wholeGroup ? group : group.subGroups[first >> group.subGroupShift];
  team.phase = ++group.latestPhase;
  if (!group.items.empty())
    for (Item &member : std::span(group.items).subspan(first, team.size))
      team.known.join(std::exchange(member.known, {}));
  if (wholeGroup && !group.items.empty())
    for (Team &subGroup : group.subGroups)
      group.known.join(std::exchange(subGroup.known, {}));
}

ItemOrder::Item &ItemOrder::self() {
  group_->items.resize(group_->size);
  return group_->items[item - group_->first];
}

bool ItemOrder::hasAcquired(Stamp earlier) const {
  return !group_->items.empty() &&
         (group_->items[item - group_->first].known.knows(earlier) ||
          group_->known.knows(earlier) || subGroup_->known.knows(earlier));
}

bool ItemOrder::includes(Scope scope, std::uint32_t other) const {
  if (scope == Scope::WorkItem)
    return other == item;
  return scope >= Scope::Device || (scope == Scope::Group ? group_ : subGroup_)->contains(other);
}

void ItemOrder::acquire(Scope scope) {
  if (!synchronises || scope == Scope::WorkItem)
    return;
  Item &running = self();
  running.known.join(std::exchange(running.fromGroup, {}));
  if (scope >= Scope::Device)
    running.known.join(std::exchange(running.fromDevice, {}));
}

void ItemOrder::release(Scope scope) {
  if (scope == Scope::WorkItem)
    return;
  synchronises = true;
  Item &running = self();
  running.phase = ++phase;
  group_->latestPhase = std::max(group_->latestPhase, phase);
  running.toGroup = running.known;
  running.toGroup.add(item, 1, phase);
  for (const Team *team : {static_cast<Team *>(group_), subGroup_}) {
    running.toGroup.join(team->known);
    running.toGroup.add(team->first, team->size, team->phase);
  }
  if (scope >= Scope::Device)
    running.toDevice = running.toGroup;
}

void ItemOrder::readAtomic(Address address) {
  const auto found = synchronises ? atomics_.find(address) : atomics_.end();
  if (found == atomics_.end())
    return;
  self().fromDevice.join(found->second.toDevice);
  for (const auto &[group, clock] : found->second.toGroups)
    if (group == group_->first)
      self().fromGroup.join(clock);
}

void ItemOrder::writeAtomic(Address address, bool updates) {
  constexpr std::size_t mostGroups = 8;
  if (synchronises && !updates)
    atomics_.erase(address);
  if (group_->items.empty() || self().toGroup.empty())
    return;
  auto &[toDevice, toGroups] = atomics_[address];
  toDevice.join(self().toDevice);
  auto own =
      std::ranges::find(toGroups, group_->first, &decltype(Released::toGroups)::value_type::first);
  if (own == toGroups.end()) {
    if (toGroups.size() == mostGroups)
      toGroups.erase(toGroups.begin());
    own = toGroups.insert(toGroups.end(), {group_->first, {}});
  }
  own->second.join(self().toGroup);
}

} // namespace tenure::checker
