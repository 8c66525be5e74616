#pragma once

#include "core/native_context.h"
#include "tenure/context.h"

#include <map>

namespace tenure::core {

/// The memory that users have allocated in one context.
class Allocations {
public:
  void *allocate(const std::shared_ptr<NativeContext> &context, Allocation wanted,
                 std::size_t alignment);
  void free(void *memory);
  std::optional<Allocation> find(const void *pointer) const;

private:
  struct Entry {
    explicit Entry(std::shared_ptr<NativeContext> context) : memory(std::move(context)) {}

    InContext<MemoryHandle> memory;
    Allocation described{};
  };
  using Entries = std::map<const void *, Entry>;

  mutable std::mutex mutex_;
  Entries entries_;
};

} // namespace tenure::core
