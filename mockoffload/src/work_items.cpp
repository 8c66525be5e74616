#include "work_items.h"

#include <boost/context/protected_fixedsize_stack.hpp>

#include <thread>
#include <utility>

namespace tenure::mock {

using on_device::MockGroup;
using enum on_device::ItemState;

WorkItems::Group::Group(WorkItems &owner, const Launch &launch)
    : MockGroup(), owner(owner), local(launch.localMemory, 1) {
  std::ranges::copy(launch.groups, count);
  std::ranges::copy(launch.groupSize, size);
  subGroupSize = owner.call_.subGroupSize;
  localMemory = local.zeroed().data();
  for (unsigned z = 0; z < size[2]; ++z)
    for (unsigned y = 0; y < size[1]; ++y)
      for (unsigned x = 0; x < (owner.call_.runsRows ? 1 : size[0]); ++x)
        items.push_back({{{x, y, z}, this, Ended, nullptr}, nullptr});
  exchanged.resize(items.size() + subGroupSize);
  words = exchanged.data();
  offerServices(*this);
}

// NOLINTBEGIN(modernize-avoid-setjmp-longjmp): device code has no unwinding to end a work-item
// with.
void WorkItems::offerServices(Group &group) {
  static constexpr auto own = [](MockGroup *any) -> Group & { return *static_cast<Group *>(any); };
  group.barrier = [](MockGroup *any, bool wholeGroup) {
    if (WorkItems &self = own(any).owner;
        own(any).items.size() > 1 || self.call_.watcher != nullptr)
      self.park(wholeGroup ? AtGroupBarrier : AtSubGroupBarrier);
  };
  group.abandon = [](MockGroup *any) {
    const WorkItems &self = own(any).owner;
    if (self.call_.watcher != nullptr)
      self.call_.watcher->abandonItem();
    _longjmp(self.running_->abandoned, 1);
  };
  group.variable = [](MockGroup *any, const void *key, std::size_t size, std::size_t alignment) {
    auto &variables = own(any).variables;
    auto found = std::ranges::find(variables, key, &decltype(Group::variables)::value_type::first);
    if (found == variables.end()) {
      found = variables.emplace(found, key, AlignedBytes(size, alignment));
      found->second.zeroed();
      if (validation::KernelWatcher *watcher = own(any).owner.call_.watcher)
        watcher->addLocalMemory(found->second.span());
    }
    any->latestKey = key;
    any->latestVariable = found->second.data();
  };
  group.makeFrames = [](MockGroup *any, std::size_t size, std::size_t alignment) {
    Group &group = own(any);
    group.frameSize = (size + alignment - 1) / alignment * alignment;
    group.frames = {group.frameSize * group.items.size(), alignment};
    for (std::size_t i = 0; i < group.items.size(); ++i)
      group.items[i].frame = group.frames.data() + (i * group.frameSize);
    if (const WorkItems &self = group.owner; self.call_.watcher != nullptr)
      self.call_.watcher->resumeItem(0, self.running_->stackTop,
                                     {group.frames.data(), group.frameSize});
  };
  group.poll = [](MockGroup *any, std::uint64_t fingerprint) { own(any).owner.poll(fingerprint); };
  group.nextIndex = [](MockGroup *any) {
    WorkItems &self = own(any).owner;
    self.polls_.item = nullptr;
    if (self.call_.watcher != nullptr && (!self.call_.runsRows || self.indicesTaken_ == 0))
      self.call_.watcher->takeIndex(self.indicesTaken_);
    return any->item = self.indicesTaken_++;
  };
  group.check = [](void *, on_device::AccessSite *, void *address, const void *, std::size_t) {
    return address;
  };
}

// A fiber that was parked comes back in a later pass, but at the same work-item.
void WorkItems::serve() {
  running_->stackTop = __builtin_frame_address(0);
  if (_setjmp(running_->abandoned) != 0)
    next_ = item_ + 1;
  do {
    for (Item *item = next_; item != end_;) {
      if (item->state != wantedInPass_) {
        ++item;
        continue;
      }
      *call_.slot = item_ = item;
      const bool starts = std::exchange(item->state, Ended) == Ended;
      if (call_.watcher != nullptr) [[unlikely]]
        call_.watcher->resumeItem(static_cast<unsigned>(item - group_->items.data()),
                                  (item->fiber != nullptr ? item->fiber : running_)->stackTop,
                                  {static_cast<std::byte *>(item->frame), group_->frameSize});
      if (item->fiber != nullptr) [[unlikely]] {
        idle_.push_back(running_);
        switchTo(*std::exchange(item->fiber, nullptr));
        if (launch_ == nullptr)
          return;
        item = next_;
        continue;
      }
      if (starts)
        call_.entry(call_.closure, item, item->group);
      else
        (*static_cast<void (**)(void *)>(item->frame))(item->frame);
      ++item;
    }
    next_ = end_;
  } while (advance());
}
// NOLINTEND(modernize-avoid-setjmp-longjmp)

void WorkItems::poll(std::uint64_t fingerprint) {
  // The second limit is for a loop that also changes something, such as a count of its tries.
  constexpr unsigned mostRepeats = 64, mostPolls = 1U << 16;
  if (polls_.item != item_)
    polls_ = {.item = item_};
  if (std::ranges::find(polls_.latest, fingerprint) != polls_.latest.end())
    ++polls_.repeats;
  else
    polls_.latest[(polls_.count - polls_.repeats) % polls_.latest.size()] = fingerprint;
  if (++polls_.count < mostPolls && polls_.repeats < mostRepeats)
    return;
  polls_.item = nullptr;
  park(Spinning);
}

void WorkItems::park(on_device::ItemState state) {
  item_->state = state;
  next_ = item_ + 1;
  item_->fiber = running_;
  switchTo(idleFiber());
}

void WorkItems::switchTo(Fiber &fiber) {
  previous_ = std::exchange(running_, &fiber);
  boost::context::fiber back = std::move(fiber.context).resume();
  previous_->context = std::move(back);
}

WorkItems::Fiber &WorkItems::idleFiber() {
  // As much as a thread may have on an NVIDIA GPU. Only the pages that are used take memory.
  constexpr std::size_t stackSize = std::size_t{512} << 10;
  if (!idle_.empty()) {
    Fiber *fiber = idle_.back();
    idle_.pop_back();
    return *fiber;
  }
  Fiber &fiber = fibers_.emplace_back();
  fiber.context = {std::allocator_arg, boost::context::protected_fixedsize_stack(stackSize),
                   [this](boost::context::fiber &&back) {
                     previous_->context = std::move(back);
                     while (launch_ != nullptr) {
                       serve();
                       if (launch_ == nullptr)
                         break;
                       std::erase(idle_, &caller_);
                       idle_.push_back(running_);
                       switchTo(caller_);
                     }
                     previous_ = std::exchange(running_, &caller_);
                     return std::move(caller_.context);
                   }};
  return fiber;
}

WorkItems::~WorkItems() {
  launch_ = nullptr;
  for (Fiber &fiber : fibers_)
    switchTo(fiber);
}

void WorkItems::beginPass(Item *first, unsigned wanted) {
  first_ = next_ = first;
  end_ = first +
         std::min<std::ptrdiff_t>(call_.subGroupSize, std::to_address(group_->items.end()) - first);
  wantedInPass_ = wanted;
}

void WorkItems::beginRound(std::list<Group>::iterator group, unsigned wanted) {
  group_ = group;
  if (call_.watcher != nullptr)
    call_.watcher->resumeGroup(*group);
  wantedInRound_ = wanted;
  leftByRound_ = 0;
  polls_.item = nullptr;
  beginPass(group->items.data(), wanted);
}

// As on a GPU, a work-item that has ended counts as having come to every barrier.
bool WorkItems::advance() {
  if (resident_.empty())
    return false;
  const auto pass = [&](const Item *first, const Item *end, bool wholeGroup) {
    polls_.item = nullptr;
    if (call_.watcher != nullptr)
      call_.watcher->passBarrier(static_cast<unsigned>(first - group_->items.data()),
                                 static_cast<unsigned>(end - first), wholeGroup);
  };
  unsigned left = 0;
  for (const Item &item : std::span(first_, end_))
    left |= item.state;
  leftByRound_ |= left & (Spinning | AtGroupBarrier);
  if ((left & (Spinning | AtSubGroupBarrier)) == AtSubGroupBarrier) {
    pass(first_, end_, false);
    beginPass(first_, AtSubGroupBarrier);
  } else if (end_ != std::to_address(group_->items.end())) {
    beginPass(end_, wantedInRound_);
  } else if ((leftByRound_ & Spinning) != 0) {
    leaveSpinningGroup();
  } else if (leftByRound_ != 0) {
    pass(group_->items.data(), end_, true);
    beginRound(group_, AtGroupBarrier);
  } else {
    return endGroup();
  }
  return true;
}

void WorkItems::leaveSpinningGroup() {
  constexpr unsigned cyclesBeforeNewGroup = 2;
  if (std::next(group_) != resident_.end())
    return beginRound(std::next(group_), Spinning);
  if (++spinningCycles_ % cyclesBeforeNewGroup == 0) {
    if (beginGroup())
      return;
    if (call_.watcher != nullptr)
      call_.watcher->giveWay();
    std::this_thread::yield();
  }
  beginRound(resident_.begin(), Spinning);
}

bool WorkItems::endGroup() {
  const auto following = std::next(group_);
  spare_.splice(spare_.end(), resident_, group_);
  outOfIndices_ = indicesTaken_ != 0;
  if (resident_.empty())
    return beginGroup();
  beginRound(following != resident_.end() ? following : resident_.begin(), Spinning);
  return true;
}

bool WorkItems::beginGroup() {
  // An H100 holds about so many work-items at once, and Linux allows about twice so many stacks.
  constexpr std::size_t mostResident = std::size_t{1} << 18, mostParked = std::size_t{1} << 14;
  const auto &[x, y, z] = launch_->groups;
  // A kernel that takes indices is launched as one group, and any number may share its work.
  const bool extra = groupsBegun_ / x / y >= z;
  if (extra && (indicesTaken_ == 0 || outOfIndices_))
    return false;
  if (!resident_.empty() && (resident_.size() * group_->items.size() >= mostResident ||
                             fibers_.size() - idle_.size() >= mostParked))
    return false;
  const bool isNew = spare_.empty();
  if (isNew)
    spare_.emplace_back(*this, *launch_);
  resident_.splice(resident_.end(), spare_, spare_.begin());
  Group &group = resident_.back();
  const std::uint64_t number = extra ? 0 : groupsBegun_++;
  group.id[0] = static_cast<unsigned>(number % x);
  group.id[1] = static_cast<unsigned>(number / x % y);
  group.id[2] = static_cast<unsigned>(number / x / y);
  if (call_.watcher != nullptr) {
    call_.watcher->beginGroup(group);
    if (isNew)
      call_.watcher->addLocalMemory(group.local.span());
  }
  beginRound(std::prev(resident_.end()), Ended);
  return true;
}

void WorkItems::runRows() {
  Group group(*this, *launch_);
  auto &id = group.id;
  for (id[2] = 0; id[2] < group.count[2]; ++id[2])
    for (id[1] = 0; id[1] < group.count[1]; ++id[1])
      for (id[0] = 0; id[0] < group.count[0]; ++id[0]) {
        if (validation::KernelWatcher *watcher = call_.watcher) {
          watcher->beginGroup(group);
          if (groupsBegun_++ == 0)
            watcher->addLocalMemory(group.local.span());
          watcher->resumeItem(0, __builtin_frame_address(0), {});
        }
        for (Item &row : group.items)
          call_.entry(call_.closure, &row, &group);
      }
}

void WorkItems::run(const Launch &launch, const KernelCall &call) {
  launch_ = &launch;
  call_ = call;
  groupsBegun_ = indicesTaken_ = spinningCycles_ = 0;
  if (call.runsRows)
    return runRows();
  outOfIndices_ = false;
  beginGroup();
  serve();
  spare_.clear();
}

} // namespace tenure::mock
