#pragma once

#include "core/postponed_frees.h"

namespace tenure::core {

/// The offload layer's context. Every object made in it holds a reference to it, so it is destroyed
/// after them, whichever thread drops the last.
struct NativeContext {
  std::shared_ptr<Driver> driver;
  UniqueHandle<ContextHandle> handle;
  /// How many programs and allocations it has freed.
  std::atomic<std::uint64_t> frees = 0;

  const DeviceInfo &device(std::size_t index) const { return driver->devices()[index]; }
};

/// An offload object, with a reference that keeps its context alive.
template <class Handle> class InContext {
public:
  explicit InContext(std::shared_ptr<NativeContext> context) : context_(std::move(context)) {}
  InContext(const InContext &) = delete;
  InContext &operator=(const InContext &) = delete;
  ~InContext() {
    constexpr bool takesRoom =
        Handle::kind == HandleKind::Program || Handle::kind == HandleKind::Memory;
    if constexpr (takesRoom)
      if (handle_.get())
        PostponedFrees::offer(context_, handle_);
    const bool frees = takesRoom && handle_.get();
    handle_.reset();
    if (frees)
      context_->frees.fetch_add(1, std::memory_order_relaxed);
  }

  /// As `Driver::own`.
  template <class Make>
  void create(std::string_view action, const Make &make, std::function<void()> giveBack = {}) {
    handle_ =
        context_->driver->own<Handle>(context_->handle.get(), action, make, std::move(giveBack));
  }

  Handle get() const { return handle_.get(); }
  Driver::QueueLock &queueLock() const { return handle_.queueLock(); }
  const UniqueHandle<Handle> &owner() const { return handle_; }
  const std::shared_ptr<NativeContext> &context() const { return context_; }

private:
  std::shared_ptr<NativeContext> context_;
  UniqueHandle<Handle> handle_;
};

} // namespace tenure::core
