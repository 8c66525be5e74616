#pragma once

#include "core/globals.h"
#include "sycl/requirements.h"
#include "sycl/tenure/queue.h"

#include <llvm/ADT/SmallVector.h>

#include <variant>

namespace sycl::detail {

struct Constants;
struct QueueState;

/// What one command group asks for. A warm launch fits in it without an allocation.
struct Command {
  struct Launch {
    /// A pointer to a call site points into its library, and is valid only until `submit` returns.
    std::variant<const tenure::CallSite *, tenure::CallSite, tenure::Kernel> kernel;
    tenure::Launch shape{};
  };
  struct Copy {
    void *to;
    const void *from;
    size_t size;
  };
  using Copies = std::vector<Copy>;
  struct Fill {
    void *to;
    llvm::SmallVector<std::byte, 16> pattern;
    size_t size;
  };
  /// One of `to` and `from` is null.
  struct GlobalCopy {
    tenure::on_device::GlobalKey key;
    tenure::LibraryId library;
    size_t offset;
    Copy host;
    /// Set by `buildKernel`.
    tenure::core::GlobalStorage found{};
  };
  using HostTask = std::function<void(const interop_handle &)>;
  /// Where an argument is in `bytes`. One that was never set has no alignment.
  struct Slot {
    size_t offset = 0, size = 0, alignment = 0;
  };

  /// Queues everything but the dependencies, unless the action is a host task. Returns its mark.
  std::uint64_t issue(const tenure::Queue &core) {
    return buffers ? buffers->issue(core, [&] { return enqueue(core); }) : enqueue(core);
  }
  /// The same, with no regard to buffers.
  std::uint64_t enqueue(const tenure::Queue &core);
  /// Whether `issue` may give the device no work, and so return the mark of an earlier command.
  bool isEmpty() const;
  /// Whether `issue` may wait for long, so that a worker is to call it.
  bool mayBlock() const { return buffers && buffers->mayBlock(); }
  /// Builds the kernel or finds the global now, so that a deferred command does not point into its
  /// library, and its worker needs no loader.
  void buildKernel(const tenure::Queue &core);
  void checkHasNoAction() const {
    if (!std::holds_alternative<std::monostate>(action))
      raise(errc::invalid, "a command group may have only one action");
  }
  Requirements &requirements() { return buffers ? *buffers : buffers.emplace(); }

  /// Only while the command group's function runs.
  const QueueState *queue = nullptr;
  /// It runs after these, even if they failed.
  llvm::SmallVector<EventState, 1> earlier;
  /// Alive until it is known to be over. Their destructors must not wait, or run a user's code.
  llvm::SmallVector<std::shared_ptr<const void>, 1> kept;
  /// From `CommandDispatcher::reserve`, if others were to follow it before it was submitted.
  EventState reserved;
  std::vector<Fill> first;
  std::variant<std::monostate, Launch, Copy, Copies, Fill, GlobalCopy, HostTask> action;
  llvm::SmallVector<std::byte, 256> bytes;
  llvm::SmallVector<Slot, 4> arguments;
  size_t localMemory = 0;
  std::optional<Bundle> bundle;
  /// Null unless the command group set a specialization constant.
  std::shared_ptr<Constants> constants;
  /// Only if it has an accessor or a host task.
  std::optional<Requirements> buffers;
};

} // namespace sycl::detail
