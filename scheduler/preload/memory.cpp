// A program's heap, and the scheduler's own beside it.
#include "preload.h"

#include "tenure/scheduler/libraries.h"

#include <bit>
#include <cstring>
#include <malloc.h>
#include <sys/auxv.h>
#include <utility>

namespace tenure::scheduler {
namespace {

constinit std::array<dl_find_object, 2> systemLibraries{};

/// The system's own blocks are not checked for leaks, and nor are those of a driver.
void *noted(void *block, std::size_t size, const void *from) {
  if (block != nullptr && hooks.memory != nullptr && On::subject() && !isInSystem(from))
    withScheduler([&](Scheduler &) { hooks.memory->allocated(AddressRange::of(block, size)); });
  return block;
}

void forget(const void *start, std::size_t size) {
  if (hooks.memory != nullptr && (On::scheduled() || On::side() == Side::Harness))
    withScheduler([&](Scheduler &) { hooks.memory->forget(AddressRange::of(start, size)); });
}

void reallyFree(void *block) {
  forget(block, TENURE_REAL(malloc_usable_size)(block));
  TENURE_REAL(free)(block);
}

void *allocate(std::size_t size, const void *from) {
  if (On::subject() && !isInSystem(from)) {
    pointAt(PointKind::New, &hooks);
    // glibc rounds a request up by at most this.
    constexpr std::size_t slack = 23;
    if (void *reused = withScheduler(
            [&](Scheduler &scheduler) { return hooks.heap->reuse(size, slack, scheduler); }))
      return forget(reused, TENURE_REAL(malloc_usable_size)(reused)), noted(reused, size, from);
  }
  return noted(TENURE_REAL(malloc)(size), size, from);
}

void checkNotFreedTwice(const void *block) {
  if (hooks.memory != nullptr || hooks.heap->freedBlockAt(block) != block)
    return;
  hooks.freedObject = block;
  withScheduler([](Scheduler &scheduler) {
    scheduler.fail(StopReason::DoubleFree, "a block of memory is freed twice");
  });
}

void release(void *block, const void *from) {
  if (block == nullptr || !On::scheduled())
    return TENURE_REAL(free)(block);
  const bool isPoint = !isInSystem(from);
  if (isPoint)
    pointAt(PointKind::Free, &hooks);
  checkNotFreedTwice(block);
  withScheduler([&](Scheduler &scheduler) {
    if (block == channel->request.watched)
      channel->stacks.add(StackLog::Role::Freed, scheduler.current());
    hooks.heap->free(block, TENURE_REAL(malloc_usable_size)(block), hooks.memory,
                     hooks.memory != nullptr &&
                         codeAt(std::bit_cast<std::uintptr_t>(from)) == CodeKind::Instrumented);
  });
  if (isPoint) // Its last use may be just after this, in a thread that calls nothing.
    pointAt(PointKind::Free, &hooks);
}

/// The scheduler's blocks, in sizes that are powers of two. What it allocates depends on the
/// strategy, and must not move the program's addresses. Only the thread with the baton comes here.
struct OwnBlock {
  OwnBlock *nextFree;
  std::size_t bits;
};
constexpr std::size_t ownRoom = std::size_t{1} << 36;
constinit char *ownUnused = nullptr, *ownEnd = nullptr;
constinit std::array<OwnBlock *, 64> ownFree{};

} // namespace

bool isInSystem(const void *address) {
  return std::ranges::any_of(systemLibraries, [&](const dl_find_object &library) {
    return address >= library.dlfo_map_start && address < library.dlfo_map_end;
  });
}

void prepareHeap() {
  ownUnused = static_cast<char *>(mmap(nullptr, ownRoom, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  ownEnd = ownUnused == MAP_FAILED ? ownUnused : ownUnused + ownRoom;
  madvise(ownUnused, ownRoom, MADV_NOHUGEPAGE); // Each case would clear a huge page.
  _dl_find_object(dlsym(RTLD_NEXT, "gnu_get_libc_version"), systemLibraries.data());
  _dl_find_object(std::bit_cast<void *>(getauxval(AT_BASE)), &systemLibraries[1]);
  mallopt(M_ARENA_MAX, 1); // The threads take turns, and an arena for each is slow to make.
  hooks.heap = new Heap(reallyFree);
}

AddressRange ownHeap() { return AddressRange::of(ownEnd - ownRoom, ownRoom); }

void *allocateAsCaller(std::size_t size) { return allocate(size, nullptr); }

TENURE_DEFINE_HOOK(void *, malloc, (std::size_t size)) {
  return allocate(size, __builtin_return_address(0));
}

TENURE_DEFINE_HOOK(void, free, (void *block)) { release(block, __builtin_return_address(0)); }

// clang-format off
TENURE_DEFINE_HOOK(void *, calloc, (std::size_t count, std::size_t size)) {
  return noted(TENURE_REAL(calloc)(count, size), count * size, __builtin_return_address(0));
}
TENURE_DEFINE_HOOK(void *, aligned_alloc, (std::size_t alignment, std::size_t size)) {
  return noted(TENURE_REAL(aligned_alloc)(alignment, size), size, __builtin_return_address(0));
}
TENURE_DEFINE_HOOK(int, posix_memalign, (void **block, std::size_t alignment, std::size_t size)) {
  const int error = TENURE_REAL(posix_memalign)(block, alignment, size);
  return noted(error == 0 ? *block : nullptr, size, __builtin_return_address(0)), error;
}
TENURE_DEFINE_HOOK(void *, mmap, (void *hint, std::size_t size, int access, int flags, int file, off_t offset)) {
  void *start = TENURE_REAL(mmap)(hint, size, access, flags, file, offset);
  if (start != MAP_FAILED && On::scheduled())
    forget(start, size);
  return start;
}
// clang-format on

/// A block that grows always moves, as it may.
TENURE_DEFINE_HOOK(void *, realloc, (void *block, std::size_t size)) {
  const void *from = __builtin_return_address(0);
  if (block == nullptr || !On::scheduled())
    return noted(TENURE_REAL(realloc)(block, size), size, from);
  if (size == 0)
    return release(block, from), nullptr;
  checkNotFreedTwice(block);
  constexpr std::size_t largestMoved = 4096; // Or growing by small steps would take quadratic time.
  const std::size_t had = TENURE_REAL(malloc_usable_size)(block);
  if (size <= had || had > largestMoved) {
    if (hooks.heap->freedBlockAt(block) == block)
      return release(block, from), nullptr;
    forget(block, had);
    return noted(TENURE_REAL(realloc)(block, size), size, from);
  }
  void *moved = allocate(size, from);
  if (moved != nullptr) {
    std::memcpy(moved, block, had);
    release(block, from);
  }
  return moved;
}

} // namespace tenure::scheduler

// These are not exported, so they serve this library alone.
void *operator new(std::size_t size) {
  using namespace tenure::scheduler;
  const auto bits = static_cast<std::size_t>(std::bit_width(size + sizeof(OwnBlock) - 1));
  OwnBlock *block = ownFree.at(bits);
  if (block != nullptr) {
    ownFree[bits] = block->nextFree;
  } else if (ownEnd - ownUnused >= std::ptrdiff_t{1} << bits) {
    block = new (std::exchange(ownUnused, ownUnused + (std::size_t{1} << bits)))
        OwnBlock{nullptr, bits};
  } else {
    throw std::bad_alloc();
  }
  return block + 1;
}

void operator delete(void *object) noexcept {
  using namespace tenure::scheduler;
  if (OwnBlock *block = object != nullptr ? static_cast<OwnBlock *>(object) - 1 : nullptr)
    block->nextFree = std::exchange(ownFree[block->bits], block);
}

void operator delete(void *object, std::size_t /*size*/) noexcept { operator delete(object); }
