// The checks of what kernels on the mock, copies and instrumented host code do to devices' memory
// (docs/kernels.md). They are on once the process has loaded instrumented code.
#pragma once

#include "actor.h"
#include "counted_mutex.h"
#include "tenure/scheduler/access_watcher.h"
#include "tenure/validation/device_watcher.h"

namespace tenure::checker {

/// An offload call that is on its way to the driver, and what the mock says during it.
class WatchedCall {
public:
  /// These two are called with the process's mutex held.
  explicit WatchedCall(const CallRecord &call, Op op);
  void end();
  WatchedCall(const WatchedCall &) = delete;
  WatchedCall &operator=(const WatchedCall &) = delete;
  ~WatchedCall();

  /// Takes note of what a call has made.
  void made(const Ref &object);

private:
  friend class AccessChecks;

  const CallRecord &call_;
  Op op_;
  WatchedCall *outer_;
  StreamClock awaited_;
  std::vector<std::span<std::byte>> globals_;
  const on_device::KernelDescription *kernel_ = nullptr;
};

/// Null if the mock has not described the symbol, or its program is gone.
const on_device::KernelDescription *descriptionOf(const Object *symbol);

class AccessChecks final : public validation::DeviceWatcher {
public:
  /// Never destroyed.
  static AccessChecks &get();

  /// Turns the checks on if there is now instrumented code. It takes the loader's lock.
  void lookForInstrumentedCode();
  bool isOn() const { return isOn_; }

  /// The allocation or global that `address` is in or, if `orBeside`, in the red zone of. If there
  /// is none, its `owner` is null, and it is the addresses around that have none either.
  Region regionAt(Address address, bool orBeside = false);
  /// Takes note that `command` uses the region, for when it is freed. It needs the lock of the
  /// shadows.
  void addUser(const Region &region, const std::shared_ptr<Command> &command);
  /// The copy to those bytes of ordinary host memory that `user` does not follow, if any; each is
  /// given out once. Narrows `gap` to leave out the destinations of all copies that are under way.
  std::shared_ptr<Command> takeRacingCopy(const Command &user, Address address, std::size_t size,
                                          Region &gap);
  /// A kernel that is not instrumented may write any allocation that there is.
  void runUnseenKernel() { ++unseenKernels_; }

  /// Takes the lock of the shadows, which comes before the process's mutex.
  void lock();
  void unlock() { mutex_.unlock(); }
  /// Lets those who wait for the lock have it. Returns whether there were any.
  bool giveWay();

  const std::string &imagePrefix() const override { return imagePrefix_; }
  void addGlobal(std::span<std::byte> global) override;
  void describe(const on_device::KernelDescription &kernel) override;
  std::shared_ptr<validation::WorkWatcher> enqueue(std::span<const std::byte> written) override;

  /// The process's mutex guards it.
  CommandOrder order;
  /// The lock of the shadows guards it.
  UseTable uses;
  /// Changes whenever an access that needed no check may come to need one.
  std::atomic<std::uint64_t> generation = 1;

private:
  friend WatchedCall;
  struct Contents;
  struct PendingCopy {
    Address begin, end;
    std::shared_ptr<Command> command;
  };

  AccessChecks();
  void checkFree(Object &memory, const CallRecord &call);

  std::string imagePrefix_;
  std::atomic<bool> isOn_ = false;
  CountedMutex mutex_;
  std::atomic<unsigned> waiting_ = 0;
  std::atomic<std::uint64_t> unseenKernels_ = 0;
  std::deque<PendingCopy> pendingCopies_;
};

/// Checks the accesses of instrumented host code. In a host function they are that command's.
void checkHostAccess(const void *site, const volatile void *pointer, std::size_t size,
                     scheduler::HostAccess access);
inline thread_local const std::shared_ptr<Command> *runningHostFunction = nullptr;

/// Completes the message of an access that is not within `region`.
std::string describeOutside(const Region &region, Address address, std::size_t size);

/// For an instrumented kernel. It holds the lock of the shadows.
std::unique_ptr<validation::KernelWatcher> checkKernel(std::shared_ptr<Command> command,
                                                       const on_device::KernelDescription &kernel);

} // namespace tenure::checker
