// Leads the callbacks of instrumented code to the scheduler's `Memory`.
#include "../instrument/observer.h"
#include "hook.h"
#include "tenure/scheduler/libraries.h"

#include <cstring>

namespace tenure::scheduler {
namespace {

/// Runs `body` with the memory, if the scheduler controls the caller and watches its accesses.
template <class Body> void withMemory(const Body &body) {
  if (On::subject() && hooks.memory != nullptr)
    withScheduler([&](Scheduler &) { body(*hooks.memory); });
}

[[gnu::noinline]] void checkAccess(AddressRange range, bool writes) {
  withScheduler([&](Scheduler &) { hooks.memory->access(range, writes); });
}

[[gnu::noinline]] void stopAsHang() {
  withScheduler([](Scheduler &scheduler) {
    scheduler.fail(StopReason::Hang, "the step goes on for far longer than any should");
  });
}

void reads(const void *address, std::size_t size) {
  observer::access(nullptr, address, size, false);
}
void writes(void *address, std::size_t size) { observer::access(nullptr, address, size, true); }

// The C library's functions on memory, with their accesses.

void *checkedMove(void *to, const void *from, std::size_t size) {
  reads(from, size);
  writes(to, size);
  return std::memmove(to, from, size);
}

void *checkedSet(void *to, int byte, std::size_t size) {
  writes(to, size);
  return std::memset(to, byte, size);
}

int checkedCompare(const void *one, const void *other, std::size_t size) {
  reads(one, size);
  reads(other, size);
  return std::memcmp(one, other, size);
}

std::size_t checkedLength(const char *text) {
  reads(text, 1); // Freed text has no end.
  const std::size_t length = std::strlen(text);
  reads(text, length + 1);
  return length;
}

int checkedCompareText(const char *one, const char *other) {
  std::size_t same = 0;
  while (one[same] != '\0' && one[same] == other[same])
    ++same;
  return checkedCompare(one, other, same + 1);
}

void *checkedCopyText(char *to, const char *from) {
  return checkedMove(to, from, checkedLength(from) + 1);
}

/// The C library's own allocations are not checked for leaks, so this one is made here.
void *checkedDuplicate(const char *text) {
  const std::size_t size = checkedLength(text) + 1;
  void *copy = allocateAsCaller(size);
  return copy != nullptr ? std::memcpy(copy, text, size) : nullptr;
}

} // namespace

void observer::libraryLoaded() {
  const auto replace = [](std::string_view name, auto *function) {
    return Replacement{name, reinterpret_cast<const void *>(function)};
  };
  if (!mayBeInstrumented())
    return;
  const On harness(Side::Harness);
  const std::array replacements{
      replace("memcpy", checkedMove),        replace("memmove", checkedMove),
      replace("memset", checkedSet),         replace("memcmp", checkedCompare),
      replace("bcmp", checkedCompare),       replace("strlen", checkedLength),
      replace("strcmp", checkedCompareText), replace("strcpy", checkedCopyText),
      replace("strdup", checkedDuplicate)};
  for (const link_map *library : adoptInstrumented(replacements)) {
    beginInstrumented();
    // Another library may have stood here.
    if (dl_find_object found{};
        hooks.memory != nullptr && _dl_find_object(library->l_ld, &found) == 0)
      hooks.memory->forget({std::bit_cast<std::uintptr_t>(found.dlfo_map_start),
                            std::bit_cast<std::uintptr_t>(found.dlfo_map_end)});
  }
}

void observer::enterFunction(const void *returnAddress) {
  withMemory(
      [&](Memory &memory) { memory.enterFunction(std::bit_cast<std::uintptr_t>(returnAddress)); });
}

void observer::leaveFunction() {
  withMemory([](Memory &memory) { memory.leaveFunction(); });
}

[[gnu::always_inline]] void observer::access(const void *site, const volatile void *address,
                                             std::size_t size, bool writes) {
  if (!On::subject() || hooks.memory == nullptr || size == 0)
    return;
  caller.site = site != nullptr ? std::bit_cast<std::uintptr_t>(site) : caller.site;
  if (--hooks.accessesLeft == 0)
    stopAsHang();
  if (const AddressRange range = AddressRange::of(address, size);
      !hooks.memory->isOfNoInterest(range))
    checkAccess(range, writes);
}

void observer::beforeAtomic(const void *site, const volatile void *address) {
  caller.site = std::bit_cast<std::uintptr_t>(site);
  if (On::subject())
    (hooks.memory != nullptr ? pointAt : pointBefore)(PointKind::Atomic,
                                                      const_cast<const void *>(address));
}

AtomicValue observer::afterAtomic(const AtomicOperation &operation) {
  AtomicValue value = operation.before;
  withMemory([&](Memory &memory) { value = memory.atomic(operation); });
  return value;
}

void observer::fence(std::memory_order order) {
  withMemory([&](Memory &memory) { memory.fence(order); });
}

void observer::acquire(const volatile void *object) {
  if (On::subject())
    takeOver(const_cast<const void *>(object));
}

void observer::release(const volatile void *object) {
  if (On::subject())
    handOver(const_cast<const void *>(object));
}

} // namespace tenure::scheduler
