#include "core/allocations.h"

#include "base/text.h"

#include <bit>

namespace tenure::core {

void *Allocations::allocate(const std::shared_ptr<NativeContext> &context, Allocation wanted,
                            std::size_t alignment) {
  constexpr std::size_t everyDriverAlignsTo = 64;
  if (alignment != 0 && !std::has_single_bit(alignment))
    fail(Errc::InvalidArgument, "an alignment of ", alignment, " is not a power of two");
  const std::size_t padding = alignment > everyDriverAlignsTo ? alignment : 0;
  if (wanted.size == 0 || wanted.size > SIZE_MAX - padding)
    fail(Errc::InvalidSize, "cannot allocate ", wanted.size, " bytes");
  // The node comes first, so that nothing can fail once the memory exists.
  Entries one;
  auto node = one.extract(one.try_emplace(nullptr, context).first);
  Entry &entry = node.mapped();
  std::size_t room = wanted.size + padding;
  entry.memory.create("allocate memory", [&](const Driver::CallGuard &guard) {
    return guard->allocate(context->handle.get(), context->device(wanted.device).handle,
                           wanted.kind, room);
  });
  void *start = entry.memory.get().address;
  if (padding != 0)
    std::align(alignment, wanted.size, start, room);
  wanted.start = static_cast<std::byte *>(start);
  entry.described = wanted;
  node.key() = start;
  const std::scoped_lock lock(mutex_);
  entries_.insert(std::move(node));
  return start;
}

void Allocations::free(void *memory) {
  if (!extract(memory))
    fail(Errc::InvalidArgument, "cannot free what is not an allocation of this context");
}

Allocations::Extracted Allocations::extract(void *memory) noexcept {
  const std::scoped_lock lock(mutex_);
  return entries_.extract(memory);
}

std::optional<Allocation> Allocations::find(const void *pointer) const {
  const std::scoped_lock lock(mutex_);
  const auto next = entries_.upper_bound(pointer);
  if (next == entries_.begin())
    return std::nullopt;
  const Allocation &found = std::prev(next)->second.described;
  return std::less<>()(static_cast<const std::byte *>(pointer), found.start + found.size)
             ? std::optional(found)
             : std::nullopt;
}

} // namespace tenure::core
