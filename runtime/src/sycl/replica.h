#pragma once

#include "core/allocations.h"
#include "sycl/byte_range.h"
#include "sycl/state.h"

#include <list>
#include <span>

namespace sycl::detail {

/// Memory for all of a buffer's bytes, on the host or on one device of one context.
class Replica {
public:
  /// Host memory, which `owner` owns unless it is the user's to free.
  Replica(const void *data, std::shared_ptr<const void> owner)
      : owner(std::move(owner)), data_(static_cast<std::byte *>(const_cast<void *>(data))) {}
  /// Allocates on a device.
  Replica(const context &in, const device &target, size_t size, size_t alignment);
  Replica(const Replica &) = delete;
  Replica &operator=(const Replica &) = delete;
  ~Replica();

  std::byte *at(size_t offset) const { return data_ == nullptr ? nullptr : data_ + offset; }
  bool onDevice() const { return core_.has_value(); }
  bool isFor(const context &in, const device &target) const;
  /// Whether no queue can use it again.
  bool outlivedContext() const { return onDevice() && context_.expired(); }

  /// For a queue to keep under its work: a device's memory is freed when both this and the replica
  /// are gone. Unlike the replica it does not own the context, which may own that queue.
  std::shared_ptr<const void> memory() const { return memory_; }

  /// Copies each part from `source` to `base` bytes earlier here, and waits. One of the two is on
  /// the host. If this throws and a copy may still be running, its queue is added to `unfinished`.
  void copyFrom(const Replica &source, std::span<const ByteRange> parts, size_t base,
                std::list<tenure::Queue> &unfinished) const;

  const std::shared_ptr<const void> owner;

private:
  std::optional<tenure::Context> core_;
  std::weak_ptr<const ContextState> context_;
  std::shared_ptr<tenure::core::Allocations::Extracted> memory_;
  size_t device_ = 0;
  std::byte *data_ = nullptr;
};

} // namespace sycl::detail
