#include "work_items.h"

#include <boost/context/protected_fixedsize_stack.hpp>

namespace tenure::mock {

// NOLINTBEGIN(modernize-avoid-setjmp-longjmp): device code has no unwinding to end a work-item
// with.
WorkItems::WorkItems() : MockGroup() {
  barrier = [](MockGroup *group, bool wholeGroup) {
    auto &self = *static_cast<WorkItems *>(group);
    if (self.waiting_.size() == 1)
      return;
    Fiber &fiber = *self.running_;
    fiber.state = wholeGroup ? Fiber::State::AtGroupBarrier : Fiber::State::AtSubGroupBarrier;
    fiber.other = std::move(fiber.other).resume();
  };
  abandon = [](MockGroup *group) {
    _longjmp(static_cast<WorkItems *>(group)->running_->abandoned, 1);
  };
}

void WorkItems::takeWorkItems(Fiber &fiber) {
  _setjmp(fiber.abandoned);
  while (next_ < end_)
    enter(fiber);
}
// NOLINTEND(modernize-avoid-setjmp-longjmp)

void WorkItems::enter(Fiber &fiber) {
  const unsigned linear = next_++;
  fiber.item = {{linear % size[0], linear / size[0] % size[1], linear / size[0] / size[1]}, this};
  (*kernel_)();
}

WorkItems::~WorkItems() {
  kernel_ = nullptr;
  for (Fiber &fiber : fibers_)
    fiber.other = std::move(fiber.other).resume();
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
  fiber.other = {std::allocator_arg, boost::context::protected_fixedsize_stack(stackSize),
                 [this, &fiber](boost::context::fiber &&scheduler) {
                   for (fiber.other = std::move(scheduler); kernel_ != nullptr;
                        fiber.other = std::move(fiber.other).resume())
                     takeWorkItems(fiber);
                   return std::move(fiber.other);
                 }};
  return fiber;
}

void WorkItems::resume(Fiber &fiber) {
  running_ = &fiber;
  *slot_ = &fiber.item;
  fiber.state = Fiber::State::Idle;
  fiber.other = std::move(fiber.other).resume();
  const unsigned *at = fiber.item.id;
  if (fiber.state == Fiber::State::Idle)
    idle_.push_back(&fiber);
  else
    waiting_[at[0] + (size[0] * (at[1] + (size[1] * at[2])))] = &fiber;
}

bool WorkItems::release(unsigned first, unsigned last, Fiber::State state) {
  bool any = false;
  for (unsigned item = first; item < last; ++item)
    if (waiting_[item] != nullptr && waiting_[item]->state == state) {
      any = true;
      resume(*std::exchange(waiting_[item], nullptr));
    }
  return any;
}

// As on a GPU, a work-item that has ended counts as having come to every barrier.
void WorkItems::runGroup() {
  const auto items = static_cast<unsigned>(waiting_.size());
  if (items == 1) {
    Fiber alone;
    running_ = &alone;
    *slot_ = &alone.item;
    next_ = 0, end_ = 1;
    takeWorkItems(alone);
    running_ = nullptr, *slot_ = nullptr;
    return;
  }
  for (bool starting = true; starting || idle_.size() != fibers_.size(); starting = false)
    for (unsigned first = 0; first < items; first += lanes) {
      const unsigned last = std::min(first + lanes, items);
      if (starting)
        for (next_ = first, end_ = last; next_ < end_;)
          resume(idleFiber());
      else
        release(first, last, Fiber::State::AtGroupBarrier);
      while (release(first, last, Fiber::State::AtSubGroupBarrier)) {
      }
    }
}

void WorkItems::run(const Launch &launch, on_device::MockItem **slot,
                    const std::function<void()> &kernel) {
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };
  std::vector<Line> local((launch.localMemory / sizeof(Line)) + 1);
  localMemory = local.data();
  std::array<unsigned, 1024> exchanged{};
  words = exchanged.data();
  subGroupSize = lanes;
  kernel_ = &kernel;
  slot_ = slot;
  std::ranges::copy(launch.groups, count);
  std::ranges::copy(launch.groupSize, size);
  waiting_.assign(std::size_t{size[0]} * size[1] * size[2], nullptr);
  for (id[2] = 0; id[2] < count[2]; ++id[2])
    for (id[1] = 0; id[1] < count[1]; ++id[1])
      for (id[0] = 0; id[0] < count[0]; ++id[0])
        runGroup();
}

} // namespace tenure::mock
