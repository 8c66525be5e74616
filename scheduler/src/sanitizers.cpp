#include "tenure/scheduler/sanitizers.h"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the sanitizers' names.
extern "C" {
[[gnu::weak]] [[gnu::visibility("default")]] void __asan_poison_memory_region(const volatile void *,
                                                                              std::size_t);
[[gnu::weak]] [[gnu::visibility("default")]] void
__asan_unpoison_memory_region(const volatile void *, std::size_t);

[[gnu::visibility("default")]] const char *__ubsan_default_options() {
  return "print_stacktrace=1";
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace tenure::scheduler::sanitizers {

bool hasAddressSanitizer() { return __asan_poison_memory_region != nullptr; }

void poison(const void *start, std::size_t size) {
  if (hasAddressSanitizer())
    __asan_poison_memory_region(start, size);
}

void unpoison(const void *start, std::size_t size) {
  if (hasAddressSanitizer())
    __asan_unpoison_memory_region(start, size);
}

} // namespace tenure::scheduler::sanitizers
