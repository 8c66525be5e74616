#include "tenure/scheduler/sanitizers.h"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the sanitizers' names.
extern "C" {
[[gnu::weak]] [[gnu::visibility("default")]] void __asan_poison_memory_region(const volatile void *,
                                                                              std::size_t);
[[gnu::weak]] [[gnu::visibility("default")]] void
__asan_unpoison_memory_region(const volatile void *, std::size_t);
[[gnu::weak]] [[gnu::visibility("default")]] void __tsan_release(const void *);
[[gnu::weak]] [[gnu::visibility("default")]] void __tsan_acquire(const void *);
[[gnu::weak]] [[gnu::visibility("default")]] void AnnotateIgnoreReadsBegin(const char *, int);
[[gnu::weak]] [[gnu::visibility("default")]] void AnnotateIgnoreReadsEnd(const char *, int);
[[gnu::weak]] [[gnu::visibility("default")]] void AnnotateIgnoreSyncBegin(const char *, int);
[[gnu::weak]] [[gnu::visibility("default")]] void AnnotateIgnoreSyncEnd(const char *, int);

// The scheduler finds deadlocks itself, and TSan's lock order is confused by reused addresses.
// Its sleep at exit would cost a second for each child that has had threads.
[[gnu::visibility("default")]] const char *__tsan_default_options() {
  return "halt_on_error=1:detect_deadlocks=0:atexit_sleep_ms=0";
}
[[gnu::visibility("default")]] const char *__ubsan_default_options() {
  return "print_stacktrace=1";
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace tenure::scheduler::sanitizers {

const bool hasThreadSanitizer = __tsan_release != nullptr;
bool hasAddressSanitizer() { return __asan_poison_memory_region != nullptr; }

void poison(const void *start, std::size_t size) {
  if (hasAddressSanitizer())
    __asan_poison_memory_region(start, size);
}

void unpoison(const void *start, std::size_t size) {
  if (hasAddressSanitizer())
    __asan_unpoison_memory_region(start, size);
}

// Despite its name, the annotation for reads covers writes too.
void hide() {
  if (!hasThreadSanitizer)
    return;
  AnnotateIgnoreReadsBegin("", 0);
  AnnotateIgnoreSyncBegin("", 0);
}

void show() {
  if (!hasThreadSanitizer)
    return;
  AnnotateIgnoreSyncEnd("", 0);
  AnnotateIgnoreReadsEnd("", 0);
}

void release(const void *token) {
  if (hasThreadSanitizer)
    __tsan_release(token);
}

void acquire(const void *token) {
  if (hasThreadSanitizer)
    __tsan_acquire(token);
}

} // namespace tenure::scheduler::sanitizers
