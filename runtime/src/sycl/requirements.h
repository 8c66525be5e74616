#pragma once

#include "sycl/accessor_state.h"

#include <llvm/ADT/IntrusiveRefCntPtr.h>

namespace sycl::detail {

struct Command;
struct QueueState;

/// What one command asks of buffers.
class Requirements {
public:
  struct Requirement {
    void *address() const { return replica->at(accessor->span.begin); }

    llvm::IntrusiveRefCntPtr<const AccessorState> accessor;
    /// Where the command finds the data.
    std::shared_ptr<Replica> replica;
    bool discards, writes;
    /// False for a placeholder that the action uses, until it is given to `require`.
    bool required = false;
  };

  bool empty() const { return all_.empty(); }
  bool uses(const Storage &storage) const;
  Requirement *find(const AccessorState &accessor);
  /// The requirement for `accessor`. A new one has memory on the queue's device, or on the host.
  Requirement &add(const AccessorState &accessor, const QueueState &queue);
  /// Gives every accessor, of now and of later, the host's memory.
  void moveToHost();

  /// Orders `command`, whose requirements these are, after those that it conflicts with, and
  /// reserves its event.
  void enter(Command &command, const std::shared_ptr<CommandDispatcher> &queue);
  /// Whether `issue` may wait for more than a copy from the host.
  bool mayBlock() const;
  /// Brings the data, calls `action` to give `core` its work, and notes what that writes. Returns
  /// the mark that `action` does.
  std::uint64_t issue(const tenure::Queue &core, llvm::function_ref<std::uint64_t()> action) const;
  /// The same for a host task.
  void run(llvm::function_ref<void()> task) const;

  const EventState &event() const { return event_; }

  /// The user's memory for a copy. The command is waited for before this is let go.
  std::shared_ptr<const void> userMemory;

private:
  using UserLocks = std::vector<std::unique_lock<std::mutex>>;

  UserLocks bringData() const;
  void markWrites(const EventState &writer) const;
  void updateSharedMemory() const;

  llvm::SmallVector<Requirement, 3> all_;
  bool onHost_ = false;
  EventState event_;
};

/// The host task that this thread is running, or whose captures it is destroying.
struct CurrentTask {
  Requirements *requirements = nullptr;
  bool ending = false;
};
CurrentTask currentTask();

/// For a command that has accessors or a host task. It must be submitted next.
void prepareForBuffers(Command &command);

} // namespace sycl::detail
