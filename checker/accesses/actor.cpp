#include "actor.h"

#include "process_state.h"

#include <fmt/format.h>

namespace tenure::checker {
namespace {

using model::Rule;
using validation::CallOrigin;

std::string_view nounOf(AccessKind kind) {
  constexpr auto nouns =
      std::to_array<std::string_view>({"a read", "a write", "an atomic read", "an atomic write"});
  return nouns[static_cast<std::size_t>(kind)];
}

std::string titleOf(const Use &use, std::uint32_t item) {
  return Actor::nameOf(*use.command, item) +
         (writes(use.kind) ? " wrote the memory" : " read the memory");
}

/// An event with no function's name is an access.
CallOrigin originOf(const Use &use, bool isRunning) {
  if (use.site == 0)
    return {.function = "", .stack = use.command->queued.stack};
  if (isRunning)
    return Actor::stackFrom(use.site);
  return {.function = "", .stack = numberStack({&use.site, 1})};
}

bool isKernel(const Command &command) { return command.groups[0] != 0; }

std::string withKernel(const Command &command, std::uint32_t item) {
  return Actor::nameOf(command, item) + (isKernel(command) ? " of " + command.name : "");
}

void addOwner(Diagnostic &diagnostic, const Ref &owner) {
  if (!owner)
    return;
  const std::scoped_lock lock(processState().mutex);
  for (const auto &[verb, site] :
       {std::pair(" was made", owner->made), {" was destroyed", owner->destroyed}})
    if (site.function != nullptr)
      diagnostic.notes.push_back({owner->label() + verb, site});
}

void addLaunch(Diagnostic &diagnostic, const Command &command, std::string_view which = "the") {
  if (isKernel(command))
    diagnostic.notes.push_back({fmt::format("{} kernel was launched", which), command.queued});
}

} // namespace

std::string Region::name() const {
  if (!owner)
    return fmt::format("local memory ({} bytes)", size);
  if (owner->kind == HandleKind::Program)
    return fmt::format("a device global of {} ({} bytes)", owner->label(), size);
  return fmt::format("{} ({} bytes of {} memory)", owner->label(), size,
                     owner->deviceOnly ? "device" : "shared or host");
}

std::string Actor::nameOf(const Command &command, std::uint32_t item) {
  if (!isKernel(command))
    return command.name;
  if (command.takesIndices)
    return fmt::format("work-item {}", item);
  const auto &size = command.groupSize;
  std::uint32_t local = item % (size[0] * size[1] * size[2]),
                group = item / (size[0] * size[1] * size[2]);
  std::vector<std::uint64_t> id;
  for (std::size_t axis = 0; axis < 3; local /= size[axis], group /= command.groups[axis++])
    id.insert(id.begin(),
              (std::uint64_t{group % command.groups[axis]} * size[axis]) + (local % size[axis]));
  for (std::size_t axis = 2; axis != 0 && size[axis] == 1 && command.groups[axis] == 1; --axis)
    id.erase(id.begin());
  return id.size() == 1 ? fmt::format("work-item {}", id[0])
                        : fmt::format("work-item ({})", fmt::join(id, ", "));
}

CallOrigin Actor::stackFrom(Address site) {
  return {.function = "", .stack = numberStack(callsFrom(site, processState().behind))};
}

Actor::~Actor() {
  for (const auto &[key, mistake] : mistakes_)
    if (const std::scoped_lock lock(processState().mutex); mistake.second != 0)
      processState().log.foundInAccess(mistake.first, mistake.second);
}

bool Actor::repeats(Rule rule, Address site, Address otherSite) {
  const auto found = mistakes_.find({rule, site, otherSite});
  if (found != mistakes_.end())
    ++found->second.second;
  return found != mistakes_.end();
}

void Actor::reportFirst(Address site, Address otherSite, Diagnostic diagnostic) {
  const std::scoped_lock lock(processState().mutex);
  processState().log.foundInAccess(diagnostic, 1);
  const Rule rule = diagnostic.rule;
  mistakes_[{rule, site, otherSite}] = {std::move(diagnostic), 0};
}

void Actor::report(Rule rule, std::uint32_t use, std::size_t size, const Ref &owner,
                   const std::function<std::string()> &describe) {
  const Use &now = uses[use];
  if (repeats(rule, now.site))
    return;
  Diagnostic diagnostic{
      {rule,
       fmt::format("{} of {} byte{} by {} {}", nounOf(now.kind), size, size == 1 ? "" : "s",
                   withKernel(*command, order.item), describe()),
       {}},
      {{titleOf(now, order.item), originOf(now, true)}}};
  addOwner(diagnostic, owner);
  addLaunch(diagnostic, *command);
  reportFirst(now.site, 0, std::move(diagnostic));
}

void Actor::race(const Region &region, Stamp earlier, std::uint32_t use) {
  const Use &before = uses[earlier.use], &now = uses[use];
  if (repeats(Rule::DataRace, now.site, before.site))
    return;
  const bool sameCommand = before.command == command;
  Diagnostic diagnostic{
      {Rule::DataRace,
       fmt::format("{} by {} races with {} by {}, in {}{}", nounOf(now.kind),
                   withKernel(*command, order.item), nounOf(before.kind),
                   sameCommand ? nameOf(*command, earlier.item)
                               : withKernel(*before.command, earlier.item),
                   region.name(),
                   isAtomic(now.kind) && isAtomic(before.kind) ? ": a scope does not include both"
                   : sameCommand ? ""
                                 : ": no event, accessor or wait is between them"),
       {}},
      {{titleOf(now, order.item), originOf(now, true)},
       {titleOf(before, earlier.item), originOf(before, false)}}};
  addOwner(diagnostic, region.owner);
  addLaunch(diagnostic, *command);
  if (!sameCommand)
    addLaunch(diagnostic, *before.command, isKernel(*command) ? "the other" : "the");
  reportFirst(now.site, before.site, std::move(diagnostic));
}

bool Actor::followsOther(Stamp earlier) {
  const Command &other = *uses[earlier.use].command;
  if (&other == command.get())
    return order.follows(earlier);
  // Two that synchronise through atomics while they run are not followed that far.
  const Scope needed = other.isHost() || command->isHost() ? Scope::System : Scope::Device;
  if (!other.precedes(*command) && (other.releases < needed || command->acquires < needed))
    return false;
  latestFollowed_ = earlier.use;
  return true;
}

bool Actor::conflicts(const Use &earlier, std::uint32_t item, const Use &now) const {
  if (!isAtomic(earlier.kind) || !isAtomic(now.kind))
    return writes(earlier.kind) || writes(now.kind);
  const Scope scope = std::min(earlier.scope, now.scope);
  return (writes(earlier.kind) || writes(now.kind)) &&
         (earlier.command == command ? !order.includes(scope, item) : scope < Scope::Device);
}

/// Of two alike that are not ordered, the older is kept: a work-item that comes later and follows
/// that one has passed a barrier, and so follows both.
void Actor::addBeside(const Region &region, ShadowPage &page, std::size_t cell, Stamp now) {
  const Use &use = uses[now.use];
  Stamp *place = nullptr;
  unsigned standIns = 0;
  std::size_t layer = 1;
  for (; layer < ShadowPage::mostLayers && page.layers[layer]; ++layer) {
    Stamp &stamp = page.layers[layer][cell];
    if (stamp.use < floor_) {
      place = place != nullptr ? place : &stamp;
      continue;
    }
    const Use &earlier = uses[stamp.use];
    const bool alike = earlier.kind == use.kind && earlier.scope == use.scope;
    if (follows(stamp)) {
      place = alike || earlier.command != command ? &stamp : place;
      continue;
    }
    if (conflicts(earlier, stamp.item, use))
      race(region, stamp, now.use);
    standIns += alike && earlier.command == command && !order.synchronises ? 1 : 0;
  }
  if (standIns > (isOutOfTurn ? 1U : 0U))
    return;
  if (place == nullptr)
    place =
        layer < ShadowPage::mostLayers ? &page.addLayer(layer)[cell] : &page.layers.back()[cell];
  *place = now;
}

void Actor::accessStream(const Region &region, std::size_t offset, std::size_t size, unsigned shift,
                         std::uint32_t use) {
  const bool isWrite = uses[use].kind == AccessKind::Write;
  region.shadow->forEachPage(
      offset, size, [&](ShadowPage &page, std::size_t first, std::size_t count) {
        const auto visit = [&](std::size_t cell) {
          isWrite ? accessCell<true>(region, page, cell, use)
                  : accessCell<false>(region, page, cell, use);
        };
        const auto isInStep = [&](const auto &layer) {
          return !layer || layer[0].use < ownFrom_ ||
                 (layer[0].item == order.item && layer[0].phase == (Stamp::ofStream | shift));
        };
        const std::uint32_t firstItem = order.item;
        if (count == page.size && page.shift == ShadowPage::pageShift &&
            std::ranges::all_of(page.layers, isInStep)) {
          order.phase = Stamp::ofStream | shift;
          visit(0);
          order.phase = 0;
        } else {
          if (page.shift > shift)
            page.split(shift, floor_);
          for (std::size_t at = 0; at < count; at += std::size_t{1} << page.shift) {
            order.item = firstItem + static_cast<std::uint32_t>(at >> shift);
            visit((first + at) >> page.shift);
          }
        }
        order.item = firstItem + static_cast<std::uint32_t>(count >> shift);
        if (isWrite)
          page.setWritten(first, count);
      });
}

void Actor::access(const Region &region, std::size_t offset, std::size_t size, std::uint32_t use) {
  const AccessKind kind = uses[use].kind;
  region.shadow->forEachPage(
      offset, size, [&](ShadowPage &page, std::size_t first, std::size_t count) {
        const std::size_t end = first + count;
        if (const auto fits = static_cast<unsigned>(
                std::countr_zero(first | (end == page.size ? 0 : end) | ShadowPage::bytes));
            fits < page.shift)
          page.split(std::min(fits, static_cast<unsigned>(std::bit_width(count)) - 1), floor_);
        for (std::size_t cell = first >> page.shift; cell << page.shift < end; ++cell)
          kind == AccessKind::Write ? accessCell<true>(region, page, cell, use)
                                    : accessCell<false>(region, page, cell, use);
        if (kind == AccessKind::Write && count == page.size && page.cells() != 1) {
          const Stamp stamp = page.layers[0][0];
          page.layers = {};
          page.shift = ShadowPage::pageShift;
          *page.addLayer(0) = stamp;
        }
        if (writes(kind))
          page.setWritten(first, count);
      });
}

} // namespace tenure::checker
