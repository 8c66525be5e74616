#pragma once

#include "sycl/access_history.h"
#include "sycl/replica.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <atomic>
#include <condition_variable>
#include <map>
#include <ranges>

namespace sycl::detail {

/// The value that a buffer shares with its sub-buffers and reinterpretations: its replicas, and
/// which of them has each byte.
///
/// That changes when a command goes to its device or runs, not when it is submitted, and only after
/// what it describes has succeeded. So a failure leaves the last good value. `history` keeps a
/// write apart from every other access to its bytes; reads may come from several threads at once.
class Storage {
public:
  Storage(size_t size, size_t alignment, HostData host, AllocateOnHost allocate,
          const property_list &properties);

  /// These allocate the replica if there is none yet. That on the host can be written.
  std::shared_ptr<Replica> onHost();
  std::shared_ptr<Replica> onDevice(const context &in, const device &target);
  /// The user's constant memory, if it has the value of `bytes`.
  std::shared_ptr<Replica> constantWith(const ByteRange &bytes);

  /// Waits for the copies whose own waits failed. Until that succeeds they may yet read or write a
  /// replica, so nothing else may.
  void finishCopies();
  /// Copies what `to` lacks of `bytes`, and waits for that.
  void update(const Replica &to, const ByteRange &bytes);
  /// Whether that would have to wait for another device.
  bool needsAnotherDevice(const Replica &to, const ByteRange &bytes);
  /// Copies `bytes` to memory that is no replica.
  void copyOut(const ByteRange &bytes, void *to);
  /// Copies what only devices have to memory of the runtime's own. If that fails, its error is
  /// that of every later copy that fails for the device being gone.
  void save() noexcept;

  /// Lets `markWritten` do without allocating.
  void prepareWrite(const ByteRange &bytes);
  /// Once `writer` is over, `in` alone has the value of `bytes`.
  void markWritten(const Replica &in, const ByteRange &bytes, const EventState &writer);
  /// A write may have begun in `in` and then failed, so any other replica is preferred.
  void markDoubtful(const Replica &in, const ByteRange &bytes);

  /// The mutex under which the user may read and write the host's memory, or null.
  std::mutex *userMutex() const { return userMutex_; }
  /// If there is one, forgets the copies that such a write would have outdated.
  void preferSharedMemory(const ByteRange &bytes);

  const size_t size;
  const property_list properties;
  AccessHistory history;
  /// The queue of the latest command, which takes the errors of the write-back. Under the lock of
  /// `history`.
  std::shared_ptr<CommandDispatcher> lastQueue;
  /// Whether an accessor that can write was ever made.
  std::atomic<bool> mayHaveChanged = false;
  /// Set when the buffer has ended, if its host memory was the user's to free.
  std::atomic<bool> lostHostMemory = false;

private:
  /// The bytes from its key to the next.
  struct Segment {
    bool isIn(const Replica &replica) const;
    bool isMissingFrom(const Replica &replica) const { return !holders.empty() && !isIn(replica); }
    /// The holder to copy from: one on the host, if there is one.
    const Replica &source() const;

    /// None if the bytes were never written.
    llvm::SmallVector<const Replica *, 3> holders;
    EventState writer;
    /// The thread that is copying it to a replica.
    std::thread::id mover;
  };
  using Segments = std::map<size_t, Segment>;
  using Wanted = llvm::function_ref<bool(const Segment &)>;
  /// Copies that are planned under the lock, and made without it.
  struct Transfer;

  std::shared_ptr<Replica> allocateOnHost(const AllocateOnHost &allocate) const;
  bool any(const ByteRange &bytes, Wanted wanted) const;
  /// Returns the segments that make up exactly `bytes`.
  std::ranges::subrange<Segments::iterator> split(const ByteRange &bytes);
  Transfer plan(const ByteRange &bytes, Wanted wanted);
  void run(const Transfer &transfer, const Replica &to, size_t base);
  void copyTo(const Replica &to, const ByteRange &bytes, Wanted wanted);
  void dropUnusable(std::vector<std::shared_ptr<Replica>> &dropped);

  const size_t alignment_;
  const AllocateOnHost allocate_;
  std::mutex *userMutex_ = nullptr;

  std::mutex mutex_;
  std::condition_variable moved_;
  std::shared_ptr<Replica> host_, constant_;
  std::vector<std::shared_ptr<Replica>> replicas_;
  /// The last is empty, and marks the end.
  Segments segments_;
  std::exception_ptr saveFailure_;
  /// The queues of the copies that `finishCopies` waits for.
  std::list<tenure::Queue> unfinished_;
  std::atomic<bool> anyUnfinished_ = false;
};

} // namespace sycl::detail
