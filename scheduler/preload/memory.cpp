// A program's heap, and the scheduler's own beside it.
#include "preload.h"

#include <bit>
#include <cstring>
#include <malloc.h>
#include <sys/auxv.h>
#include <utility>

namespace tenure::scheduler {
namespace {

constinit std::array<dl_find_object, 2> systemLibraries{};

void *allocate(std::size_t size, const void *caller) {
  if (On::subject() && !isInSystem(caller)) {
    pointAt(PointKind::New, &hooks);
    // glibc rounds a request up by at most this.
    constexpr std::size_t slack = 23;
    if (void *reused = withScheduler(
            [&](Scheduler &scheduler) { return hooks.heap->reuse(size, slack, scheduler); }))
      return reused;
  }
  return TENURE_REAL(malloc)(size);
}

void checkNotFreedTwice(const void *block) {
  if (hooks.heap->freedBlockAt(block) != block)
    return;
  hooks.freedObject = block;
  withScheduler([](Scheduler &scheduler) {
    scheduler.fail(StopReason::DoubleFree, "a block of memory is freed twice");
  });
}

void release(void *block, const void *caller) {
  if (block == nullptr || !On::scheduled())
    return TENURE_REAL(free)(block);
  const bool isPoint = !isInSystem(caller);
  if (isPoint)
    pointAt(PointKind::Free, &hooks);
  checkNotFreedTwice(block);
  withScheduler([&](Scheduler &scheduler) {
    if (block == channel->request.watched)
      channel->stacks.add(StackLog::Role::Freed, scheduler.current());
    hooks.heap->free(block, TENURE_REAL(malloc_usable_size)(block));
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
constinit char *ownUnused = nullptr, *ownEnd = nullptr;
constinit std::array<OwnBlock *, 64> ownFree{};

} // namespace

bool isInSystem(const void *address) {
  return std::ranges::any_of(systemLibraries, [&](const dl_find_object &library) {
    return address >= library.dlfo_map_start && address < library.dlfo_map_end;
  });
}

void prepareHeap() {
  constexpr std::size_t room = std::size_t{1} << 32;
  ownUnused = static_cast<char *>(mmap(nullptr, room, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  ownEnd = ownUnused == MAP_FAILED ? ownUnused : ownUnused + room;
  madvise(ownUnused, room, MADV_NOHUGEPAGE); // Each case would clear a huge page.
  _dl_find_object(dlsym(RTLD_NEXT, "gnu_get_libc_version"), systemLibraries.data());
  _dl_find_object(std::bit_cast<void *>(getauxval(AT_BASE)), &systemLibraries[1]);
  mallopt(M_ARENA_MAX, 1); // The threads take turns, and an arena for each is slow to make.
  hooks.heap = new Heap(TENURE_REAL(free));
}

TENURE_DEFINE_HOOK(void *, malloc, (std::size_t size)) {
  return allocate(size, __builtin_return_address(0));
}

TENURE_DEFINE_HOOK(void, free, (void *block)) { release(block, __builtin_return_address(0)); }

/// A block that grows always moves, as it may.
TENURE_DEFINE_HOOK(void *, realloc, (void *block, std::size_t size)) {
  if (block == nullptr || !On::scheduled())
    return TENURE_REAL(realloc)(block, size);
  checkNotFreedTwice(block);
  constexpr std::size_t largestMoved = 4096; // Or growing by small steps would take quadratic time.
  const std::size_t had = TENURE_REAL(malloc_usable_size)(block);
  if (size <= had || had > largestMoved)
    return TENURE_REAL(realloc)(block, size);
  void *moved = allocate(size, __builtin_return_address(0));
  if (moved != nullptr) {
    std::memcpy(moved, block, had);
    release(block, __builtin_return_address(0));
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
