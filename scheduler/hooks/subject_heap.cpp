// A subject's allocations, and the harness's frees of what a subject has made or touched.
#include "hook.h"

#include <cstring>
#include <malloc.h>

namespace tenure::scheduler {
namespace {

void *noted(void *block, std::size_t size) {
  if (block != nullptr && On::subject() && hooks.memory != nullptr)
    withScheduler([&](Scheduler &) { hooks.memory->allocated(AddressRange::of(block, size)); });
  return block;
}

/// Which block an allocation can reuse depends on what other threads do with blocks of its size.
void touchBlocksOf(std::size_t size) {
  static constinit std::array<std::uint64_t, Heap::largestReused + 1> sizes{};
  if (size < sizes.size())
    hooks.scheduler->touch(&sizes[size]);
}

/// For what `operator new` has made. The size is 0 if the caller does not know it.
void setAside(void *block, std::size_t size) {
  const On harness(Side::Harness);
  if (size == 0 && hooks.memory != nullptr)
    size = hooks.memory->sizeOf(block);
  touchBlocksOf(size);
  if (size == 0)
    ::operator delete(block);
  else
    hooks.heap->free(block, size, hooks.memory, /*isAccess=*/true);
}

/// With the memory watched, there is no sanitizer to mind which function frees a block.
template <class Real> void freeBy(const Real &real, void *block) {
  block != nullptr &&On::subject() && hooks.memory != nullptr ? setAside(block, 0) : real();
}

} // namespace

bool mayBeInstrumented() { return !sanitizers::hasAddressSanitizer(); }
void beginInstrumented() {}
void *allocateAsCaller(std::size_t size) { return noted(std::malloc(size), size); }

// NOLINTBEGIN(bugprone-reserved-identifier): the C++ library's names.

// operator new(size_t) and operator delete(void *, size_t). Only these fail and reuse addresses.
TENURE_DEFINE_HOOK(void *, _Znwm, (std::size_t size)) {
  if (!On::subject())
    return ::operator new(size);
  return noted(withScheduler([&](Scheduler &scheduler) {
                 if ((*hooks.failsAllocation)())
                   throw std::bad_alloc();
                 touchBlocksOf(size);
                 void *reused = hooks.heap->reuse(size, 0, scheduler);
                 return reused != nullptr ? reused : ::operator new(size);
               }),
               size);
}

TENURE_DEFINE_HOOK(void, _ZdlPvm, (void *block, std::size_t size)) {
  block != nullptr &&On::subject() ? setAside(block, size) : ::operator delete(block);
}

// clang-format off
TENURE_DEFINE_HOOK(void *, _Znam, (std::size_t size)) { return noted(::operator new[](size), size); }
TENURE_DEFINE_HOOK(void *, malloc, (std::size_t size)) { return allocateAsCaller(size); }
TENURE_DEFINE_HOOK(void *, calloc, (std::size_t count, std::size_t size)) { return noted(std::calloc(count, size), count * size); }
TENURE_DEFINE_HOOK(void *, _ZnwmSt11align_val_t, (std::size_t size, std::align_val_t to)) { return noted(::operator new(size, to), size); }

TENURE_DEFINE_HOOK(void, _ZdlPv, (void *block)) { freeBy([&] { ::operator delete(block); }, block); }
TENURE_DEFINE_HOOK(void, _ZdaPv, (void *block)) { freeBy([&] { ::operator delete[](block); }, block); }
TENURE_DEFINE_HOOK(void, _ZdaPvm, (void *block, std::size_t /*size*/)) { hook_ZdaPv(block); }
TENURE_DEFINE_HOOK(void, free, (void *block)) { freeBy([&] { std::free(block); }, block); }
TENURE_DEFINE_HOOK(void, _ZdlPvSt11align_val_t, (void *block, std::align_val_t to)) { freeBy([&] { ::operator delete(block, to); }, block); }
TENURE_DEFINE_HOOK(void, _ZdlPvmSt11align_val_t, (void *block, std::size_t /*size*/, std::align_val_t to)) { hook_ZdlPvSt11align_val_t(block, to); }
// clang-format on

// NOLINTEND(bugprone-reserved-identifier)

TENURE_DEFINE_HOOK(void *, realloc, (void *block, std::size_t size)) {
  if (!On::subject() || hooks.memory == nullptr)
    return std::realloc(block, size);
  void *moved = allocateAsCaller(size);
  if (moved != nullptr && block != nullptr) {
    std::memcpy(moved, block, std::min(size, malloc_usable_size(block)));
    setAside(block, 0);
  }
  return moved;
}

} // namespace tenure::scheduler

#if !__has_feature(address_sanitizer)
// Blocks pass between a subject, the harness and the C++ library. Whoever frees one, its accesses
// must be forgotten, or they would race with those of the next block at its address.

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] void free(void *block) noexcept {
  using namespace tenure::scheduler;
  static constinit RealFunction real{"free"};
  static thread_local constinit bool resolving = false;
  if (real.address == nullptr && std::exchange(resolving, true))
    return; // `dlsym` frees its last error.
  if (block != nullptr && On::side() != Side::Neither && hooks.memory != nullptr) {
    const On harness(Side::Harness);
    hooks.memory->forget(AddressRange::of(block, malloc_usable_size(block)));
  }
  reinterpret_cast<void (*)(void *)>(real.get())(block);
}

// An allocator may have its own, which do not call `free`.
// NOLINTBEGIN(misc-new-delete-overloads,readability-inconsistent-declaration-parameter-name)
// clang-format off
void operator delete(void *block) noexcept { free(block); }
void operator delete[](void *block) noexcept { free(block); }
void operator delete(void *block, std::size_t /*size*/) noexcept { free(block); }
void operator delete[](void *block, std::size_t /*size*/) noexcept { free(block); }
// clang-format on
// NOLINTEND(misc-new-delete-overloads,readability-inconsistent-declaration-parameter-name)
#endif
