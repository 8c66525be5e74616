// The functions that g++ and clang call in code compiled with `-fsanitize=thread`.
//
// Those for atomics do the operation too. It is always sequentially consistent on the real memory.
#include "observer.h"
#include "tenure/scheduler/access_watcher.h"

#include <cstring>

namespace tenure::scheduler {
namespace {

using Kind = AtomicOperation::Kind;

std::atomic<AccessWatcher> accessWatcher;

[[gnu::always_inline]] inline void showWatcher(const void *site, const volatile void *address,
                                               std::size_t size, HostAccess access) {
  if (const AccessWatcher watcher = accessWatcher.load(std::memory_order_acquire)) [[unlikely]]
    watcher(site, address, size, access);
}

[[gnu::always_inline]] inline void plainAccess(const void *site, const volatile void *address,
                                               std::size_t size, bool writes) {
  observer::access(site, address, size, writes);
  showWatcher(site, address, size, writes ? HostAccess::Write : HostAccess::Read);
}

template <class T> void beforeAtomic(const void *site, const volatile T *address) {
  observer::beforeAtomic(site, address);
  showWatcher(site, address, sizeof(T), HostAccess::Atomic);
}

/// g++ puts hints for lock elision in the higher bits.
std::memory_order orderOf(int order) { return static_cast<std::memory_order>(order & 7); }

template <class T> T realLoad(const volatile T *address) {
  if constexpr (sizeof(T) > sizeof(void *))
    return __sync_val_compare_and_swap(const_cast<volatile T *>(address), 0, 0); // NOLINT(*-vararg)
  else
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);
}

template <class T> T observe(Kind kind, const volatile T *address, int order, T before, T after) {
  return static_cast<T>(observer::afterAtomic(
      {kind, AddressRange::of(address, sizeof(T)), orderOf(order), before, after}));
}

template <class T> T load(const void *site, const volatile T *address, int order) {
  beforeAtomic(site, address);
  const T value = realLoad(address);
  return observe(Kind::Load, address, order, value, value);
}

template <class T, class Change>
T update(const void *site, Kind kind, volatile T *address, int order, const Change &change) {
  beforeAtomic(site, address);
  for (;;)
    if (const T before = realLoad(address), after = static_cast<T>(change(before));
        __sync_bool_compare_and_swap(address, before, after))
      return observe(kind, address, order, before, after);
}

/// Returns what was there. One that fails reads the latest store too, so that a loop of them ends.
template <class T>
T compareExchange(const void *site, volatile T *address, T expected, T desired, int success,
                  int failure) {
  beforeAtomic(site, address);
  const T before = __sync_val_compare_and_swap(address, expected, desired);
  return before == expected ? observe(Kind::Update, address, success, before, desired)
                            : observe(Kind::FailedUpdate, address, failure, before, before);
}

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,bugprone-macro-parentheses,misc-use-internal-linkage,readability-named-parameter)
#define TENURE_CALLBACK extern "C" [[gnu::visibility("default")]]
#define TENURE_SITE __builtin_return_address(0)

#define TENURE_ACCESS(name, size, writes)                                                          \
  TENURE_CALLBACK void __tsan_##name##size(void *address) {                                        \
    plainAccess(TENURE_SITE, address, size, writes);                                               \
  }
#define TENURE_ACCESSES(name, writes)                                                              \
  TENURE_ACCESS(name, 1, writes)                                                                   \
  TENURE_ACCESS(name, 2, writes)                                                                   \
  TENURE_ACCESS(name, 4, writes) TENURE_ACCESS(name, 8, writes) TENURE_ACCESS(name, 16, writes)

#define TENURE_UPDATE(T, bits, name, result)                                                       \
  TENURE_CALLBACK T __tsan_atomic##bits##_##name(volatile T *address, T value, int order) {        \
    return update(TENURE_SITE, Kind::Update, address, order,                                       \
                  [&]([[maybe_unused]] T old) { return result; });                                 \
  }
#define TENURE_COMPARE_EXCHANGE(T, bits, strength)                                                 \
  TENURE_CALLBACK int __tsan_atomic##bits##_compare_exchange_##strength(                           \
      volatile T *address, T *expected, T desired, int success, int failure) {                     \
    const T wanted = *expected;                                                                    \
    const T found = compareExchange(TENURE_SITE, address, wanted, desired, success, failure);      \
    return found == wanted ? 1 : (*expected = found, 0);                                           \
  }
#define TENURE_ATOMICS(T, bits)                                                                    \
  TENURE_CALLBACK T __tsan_atomic##bits##_load(const volatile T *address, int order) {             \
    return load(TENURE_SITE, address, order);                                                      \
  }                                                                                                \
  TENURE_CALLBACK void __tsan_atomic##bits##_store(volatile T *address, T value, int order) {      \
    update(TENURE_SITE, Kind::Store, address, order, [&](T) { return value; });                    \
  }                                                                                                \
  TENURE_CALLBACK T __tsan_atomic##bits##_compare_exchange_val(                                    \
      volatile T *address, T expected, T desired, int success, int failure) {                      \
    return compareExchange(TENURE_SITE, address, expected, desired, success, failure);             \
  }                                                                                                \
  TENURE_COMPARE_EXCHANGE(T, bits, strong)                                                         \
  TENURE_COMPARE_EXCHANGE(T, bits, weak)                                                           \
  TENURE_UPDATE(T, bits, exchange, value)                                                          \
  TENURE_UPDATE(T, bits, fetch_add, old + value)                                                   \
  TENURE_UPDATE(T, bits, fetch_sub, old - value)                                                   \
  TENURE_UPDATE(T, bits, fetch_and, old &value)                                                    \
  TENURE_UPDATE(T, bits, fetch_or, old | value)                                                    \
  TENURE_UPDATE(T, bits, fetch_xor, old ^ value)                                                   \
  TENURE_UPDATE(T, bits, fetch_nand, ~(old & value))

// clang-format off
TENURE_ACCESSES(read, false) TENURE_ACCESSES(unaligned_read, false)
TENURE_ACCESSES(write, true) TENURE_ACCESSES(unaligned_write, true)
TENURE_ATOMICS(std::uint8_t, 8) TENURE_ATOMICS(std::uint16_t, 16) TENURE_ATOMICS(std::uint32_t, 32)
TENURE_ATOMICS(std::uint64_t, 64) TENURE_ATOMICS(AtomicValue, 128)

TENURE_CALLBACK void tenureWatchAccesses(AccessWatcher watcher) { accessWatcher = watcher; }
TENURE_CALLBACK bool tenureAccessesAreWatched() { return accessWatcher.load() != nullptr; }
TENURE_CALLBACK void __tsan_init() { observer::libraryLoaded(); }
TENURE_CALLBACK void __tsan_func_entry(void *returnAddress) { observer::enterFunction(returnAddress); }
// What this leaves in the result's register is the exit status of a `void main`.
TENURE_CALLBACK int __tsan_func_exit() { return observer::leaveFunction(), 0; }
TENURE_CALLBACK void __tsan_read_range(void *address, std::size_t size) { plainAccess(TENURE_SITE, address, size, false); }
TENURE_CALLBACK void __tsan_write_range(void *address, std::size_t size) { plainAccess(TENURE_SITE, address, size, true); }
TENURE_CALLBACK void __tsan_vptr_read(void *address) { plainAccess(TENURE_SITE, address, sizeof(void *), false); }
/// A destructor stores the pointer that is there already, which harms no reader.
TENURE_CALLBACK void __tsan_vptr_update(void **address, void *value) {
  plainAccess(TENURE_SITE, static_cast<void *>(address), sizeof *address, *address != value);
}
TENURE_CALLBACK void __tsan_atomic_thread_fence(int order) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  observer::fence(orderOf(order));
}
TENURE_CALLBACK void __tsan_atomic_signal_fence(int) {}

TENURE_CALLBACK void *__tsan_memset(void *to, int byte, std::size_t size) {
  plainAccess(TENURE_SITE, to, size, true);
  return std::memset(to, byte, size);
}
#define TENURE_COPY(name)                                                                          \
  TENURE_CALLBACK void *__tsan_##name(void *to, const void *from, std::size_t size) {              \
    plainAccess(TENURE_SITE, from, size, false);                                              \
    plainAccess(TENURE_SITE, to, size, true);                                                 \
    return std::memmove(to, from, size);                                                           \
  }
TENURE_COPY(memcpy) TENURE_COPY(memmove)

// The annotations of <sanitizer/tsan_interface.h>, which the C++ library uses too.
TENURE_CALLBACK void __tsan_acquire(void *object) { observer::acquire(object); }
TENURE_CALLBACK void __tsan_release(void *object) { observer::release(object); }
TENURE_CALLBACK void AnnotateHappensAfter(const char *, int, const volatile void *object) { observer::acquire(object); }
TENURE_CALLBACK void AnnotateHappensBefore(const char *, int, const volatile void *object) { observer::release(object); }
TENURE_CALLBACK void __tsan_mutex_post_lock(void *mutex, unsigned flags, int) {
  constexpr unsigned tryLockFailed = 1U << 5;
  if ((flags & tryLockFailed) == 0)
    observer::acquire(mutex);
}
TENURE_CALLBACK int __tsan_mutex_pre_unlock(void *mutex, unsigned) { return observer::release(mutex), 0; }
#define TENURE_IGNORED(name) TENURE_CALLBACK void name() {}
TENURE_IGNORED(__tsan_mutex_create) TENURE_IGNORED(__tsan_mutex_destroy) TENURE_IGNORED(__tsan_mutex_pre_lock)
TENURE_IGNORED(__tsan_mutex_post_unlock) TENURE_IGNORED(__tsan_mutex_pre_signal) TENURE_IGNORED(__tsan_mutex_post_signal)
TENURE_IGNORED(__tsan_mutex_pre_divert) TENURE_IGNORED(__tsan_mutex_post_divert)
TENURE_IGNORED(AnnotateIgnoreReadsBegin) TENURE_IGNORED(AnnotateIgnoreReadsEnd)
TENURE_IGNORED(AnnotateIgnoreWritesBegin) TENURE_IGNORED(AnnotateIgnoreWritesEnd)
TENURE_IGNORED(AnnotateNewMemory) TENURE_IGNORED(AnnotateBenignRaceSized)
// clang-format on
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,bugprone-macro-parentheses,misc-use-internal-linkage,readability-named-parameter)

} // namespace tenure::scheduler
