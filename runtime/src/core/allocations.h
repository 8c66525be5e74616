#pragma once

#include "core/native_context.h"
#include "tenure/context.h"

#include <map>

namespace tenure::core {

/// The memory that users have allocated in one context.
class Allocations {
  struct Entry {
    explicit Entry(std::shared_ptr<NativeContext> context) : memory(std::move(context)) {}

    InContext<MemoryHandle> memory;
    Allocation described{};
  };
  using Entries = std::map<const void *, Entry>;

public:
  /// Memory that is no longer among the allocations, and is freed when this is destroyed.
  using Extracted = Entries::node_type;

  void *allocate(const std::shared_ptr<NativeContext> &context, Allocation wanted,
                 std::size_t alignment);
  void free(void *memory);
  /// Empty if `memory` is not an allocation.
  Extracted extract(void *memory) noexcept;
  std::optional<Allocation> find(const void *pointer) const;

private:
  mutable std::mutex mutex_;
  Entries entries_;
};

} // namespace tenure::core
