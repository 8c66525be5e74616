#pragma once

#include "tenure/offload.h"
#include "tenure/work_item.h"

#include <boost/context/fiber.hpp>

#include <csetjmp>
#include <deque>
#include <functional>

namespace tenure::mock {

/// Runs the work-items of one launch at a time, on the calling thread: group after group, and in a
/// group each work-item until it ends or meets a barrier.
///
/// A fiber takes work-items in turn until one has to wait, and only then is another needed. So a
/// kernel with no barrier uses one, and a group of one none. They are kept for the next launch.
class WorkItems : on_device::MockGroup {
public:
  WorkItems();
  WorkItems(const WorkItems &) = delete;
  WorkItems &operator=(const WorkItems &) = delete;
  ~WorkItems();

  /// `*slot` is where `kernel` looks to learn which work-item it is.
  void run(const Launch &launch, on_device::MockItem **slot, const std::function<void()> &kernel);

private:
  struct Fiber {
    enum class State : std::uint8_t { Idle, AtSubGroupBarrier, AtGroupBarrier };

    /// Whichever of the fiber and its scheduler is not running.
    boost::context::fiber other;
    State state = State::Idle;
    on_device::MockItem item;
    std::jmp_buf abandoned;
  };

  void runGroup();
  /// Resumes the work-items from `first` to `last` that are in `state`. Returns whether any were.
  bool release(unsigned first, unsigned last, Fiber::State state);
  void resume(Fiber &fiber);
  Fiber &idleFiber();
  void takeWorkItems(Fiber &fiber);
  void enter(Fiber &fiber);

  const std::function<void()> *kernel_ = nullptr;
  on_device::MockItem **slot_ = nullptr;
  std::deque<Fiber> fibers_;
  std::vector<Fiber *> idle_;
  /// By work-item: the fiber in which it waits, or null.
  std::vector<Fiber *> waiting_;
  Fiber *running_ = nullptr;
  /// The work-items of the current sub-group that have not started.
  unsigned next_ = 0, end_ = 0;
};

} // namespace tenure::mock
