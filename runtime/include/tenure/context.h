#pragma once

#include "tenure/bundle.h"
#include "tenure/queue.h"
#include "tenure/toolchain.h"

namespace tenure {

namespace core {
class ContextState;
} // namespace core

/// A kernel that the user built with the offload layer, in a context's `native()` handle.
struct NativeKernel {
  std::string name;
  ProgramHandle program;
  SymbolHandle symbol;
  /// If empty, the runtime takes the program over and destroys it. Otherwise the program stays the
  /// user's, and this is called, before the context ends, when the runtime is done with it.
  std::function<void()> giveBack;
};

struct Allocation {
  std::byte *start;
  std::size_t size;
  MemoryKind kind;
  std::size_t device;
};

/// A set of devices that share a program cache. Copies name the same context. It ends with its last
/// copy, queue and bundle, and then waits for the work of the queues that were dropped while busy.
/// Devices are named by their position in `Runtime::devices()`.
class TENURE_API Context {
public:
  ContextId id() const;
  ContextHandle native() const;

  Queue createQueue(std::size_t device) const;

  /// `alignment` is 0 or a power of two. What is not freed goes with the context, after its work.
  void *allocate(MemoryKind kind, std::size_t size, std::size_t device,
                 std::size_t alignment = 0) const;
  /// The work that uses `memory` must have been waited for. Null is ignored, as is everything after
  /// shutdown and in a forked child.
  void free(void *memory) const;
  /// The allocation that `pointer` points into.
  std::optional<Allocation> allocation(const void *pointer) const;

  /// The image that `site` would launch on `device`.
  ObjectBundle bundle(const CallSite &site, std::size_t device) const;
  ObjectBundle compile(const Source &source, std::size_t device) const;
  /// If this throws, the program is still the caller's and `giveBack` is not called.
  Kernel adopt(NativeKernel kernel, std::size_t device) const;

private:
  friend struct Access;
  explicit Context(std::shared_ptr<core::ContextState> state) : state_(std::move(state)) {}
  std::shared_ptr<core::ContextState> state_;
};

} // namespace tenure
