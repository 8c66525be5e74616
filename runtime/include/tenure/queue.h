#pragma once

#include "tenure/kernel.h"

namespace tenure {

namespace core {
class QueueState;
} // namespace core

/// An in-order queue on one device. Copies name the same queue, which holds its context. Dropping
/// the last copy does not wait for its work, unless that also ends the context.
class TENURE_API Queue {
public:
  /// Builds the kernel's image first if this context and device have no program for it.
  void launch(const CallSite &site, const Launch &launch) const;
  void launch(const Kernel &kernel, const Launch &launch) const;

  /// The host bytes must stay valid until the queue has been waited for.
  void write(const Global &global, std::size_t offset, std::span<const std::byte> from) const;
  void read(const Global &global, std::size_t offset, std::span<std::byte> to) const;

  /// Waits for the work queued so far. Throws `AssertFailed`, once, if an assert in it failed.
  void wait() const;

private:
  friend struct Access;
  explicit Queue(std::shared_ptr<core::QueueState> state) : state_(std::move(state)) {}
  std::shared_ptr<core::QueueState> state_;
};

} // namespace tenure
