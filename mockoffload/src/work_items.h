#pragma once

#include "aligned_bytes.h"
#include "tenure/offload.h"
#include "tenure/validation/device_watcher.h"

#include <boost/context/fiber.hpp>

#include <csetjmp>
#include <deque>
#include <list>

namespace tenure::mock {

/// A kernel with its arguments.
struct KernelCall {
  using Entry = void (*)(const void *closure, on_device::MockItem *, on_device::MockGroup *);

  Entry entry;
  const void *closure;
  bool runsRows;
  unsigned subGroupSize;
  /// Where the kernel looks to learn which work-item it is.
  on_device::MockItem **slot;
  /// Null unless the kernel is instrumented.
  validation::KernelWatcher *watcher;
};

/// Runs the work-items of one launch at a time, on the calling thread: group after group, sub-group
/// after sub-group, and each work-item until it ends, meets a barrier or spins. Another group
/// starts beside the running ones only when those do nothing but spin.
///
/// A kernel that is a coroutine returns at a barrier. Any other wait keeps the stack that it is on,
/// and a fiber goes on with the next work-item. The fibers are kept for the next launch.
class WorkItems {
public:
  WorkItems() = default;
  WorkItems(const WorkItems &) = delete;
  WorkItems &operator=(const WorkItems &) = delete;
  ~WorkItems();

  void run(const Launch &launch, const KernelCall &call);

private:
  struct Fiber {
    /// Empty while it runs.
    boost::context::fiber context;
    const void *stackTop = nullptr;
    std::jmp_buf abandoned;
  };

  struct Item : on_device::MockItem {
    /// Where it waits: on this fiber, or else in its coroutine's frame.
    Fiber *fiber;
  };

  struct Group : on_device::MockGroup {
    Group(WorkItems &owner, const Launch &launch);

    WorkItems &owner;
    std::vector<Item> items;
    std::vector<unsigned> exchanged;
    AlignedBytes local, frames;
    std::size_t frameSize = 0;
    std::vector<std::pair<const void *, AlignedBytes>> variables;
  };

  void runRows();
  /// Runs work-items until the launch has none left.
  void serve();
  /// Called when a pass over a sub-group is over. Begins the next, if there is one.
  bool advance();
  void beginPass(Item *first, unsigned wanted);
  void beginRound(std::list<Group>::iterator group, unsigned wanted);
  /// Returns false if the launch has no further group, or there is no room for one.
  bool beginGroup();
  bool endGroup();
  void leaveSpinningGroup();

  /// Has the running work-item wait on the stack that it is on.
  void park(on_device::ItemState state);
  void switchTo(Fiber &fiber);
  Fiber &idleFiber();
  void poll(std::uint64_t fingerprint);
  static void offerServices(Group &group);

  const Launch *launch_ = nullptr;
  KernelCall call_{};
  std::uint64_t groupsBegun_ = 0, indicesTaken_ = 0;
  /// Whether a group has ended that took indices, which shows that none is left.
  bool outOfIndices_ = false;
  std::list<Group> resident_, spare_;
  std::list<Group>::iterator group_;
  unsigned spinningCycles_ = 0;

  /// A round is a pass over each sub-group of a group. A pass resumes those that are in the wanted
  /// state.
  unsigned wantedInRound_ = 0, leftByRound_ = 0, wantedInPass_ = 0;
  Item *first_ = nullptr, *next_ = nullptr, *end_ = nullptr, *item_ = nullptr;

  /// What the running work-item has polled lately.
  struct {
    const Item *item = nullptr;
    std::array<std::uint64_t, 4> latest{};
    unsigned count = 0, repeats = 0;
  } polls_;

  Fiber caller_;
  std::deque<Fiber> fibers_;
  std::vector<Fiber *> idle_;
  Fiber *running_ = &caller_, *previous_ = nullptr;
};

} // namespace tenure::mock
