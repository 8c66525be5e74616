// Two work-items hand over a value, with every mix of scopes and fences. The words in the variable
// SCOPES are: the way (flag or lock), the distance between the two (sub-group or group), and the
// scopes of the release fence, the atomic operations and the acquire fence (none, group or device).
#include "cases.h"

#include <sstream>

CASE(scopes) {
  const char *given = std::getenv("SCOPES");
  std::istringstream words(given != nullptr ? given : "lock group device device device");
  const auto next = [&] {
    std::string word;
    words >> word;
    return word;
  };
  const auto nextScope = [&] {
    const std::string word = next();
    if (word == "none")
      return sycl::memory_scope::work_item;
    return word == "group" ? sycl::memory_scope::work_group : sycl::memory_scope::device;
  };
  const bool locks = next() == "lock";
  const size_t other = next() == "group" ? 64 : 32;
  const sycl::memory_scope release = nextScope(), atomic = nextScope(), acquire = nextScope();

  const Zeros memory(queue, 2);
  inGroups(
      queue, 2, 64, [=, flag = memory.data, value = memory.data + 1](sycl::nd_item<1> item, auto) {
        using sycl::memory_order;
        const size_t own = item.get_global_id(0);
        if (own != 0 && own != other)
          return;
        const sycl::atomic_ref<int, memory_order::relaxed, sycl::memory_scope::device> word(*flag);
        // With a flag, the one that starts first has to wait for the other.
        if (locks || own == 0) {
          while (locks ? word.exchange(1, memory_order::relaxed, atomic) != 0
                       : word.load(memory_order::relaxed, atomic) == 0) {
          }
          if (acquire != sycl::memory_scope::work_item)
            sycl::atomic_fence(memory_order::acquire, acquire);
        }
        ++*value;
        if (locks || own != 0) {
          if (release != sycl::memory_scope::work_item)
            sycl::atomic_fence(memory_order::release, release);
          word.store(locks ? 0 : 1, memory_order::relaxed, atomic);
        }
      });
  if (memory.data[1] != 2)
    std::abort();
}
