// Exchanges of values of any size between the work-items of a sub-group.
#pragma once

#include "sycl/tenure/group.h"

namespace sycl::detail {

template <class T, class Exchange> T exchangedByWords(T value, const Exchange &exchange) {
  unsigned words[(sizeof(T) + 3) / 4]{};
  __builtin_memcpy(words, static_cast<const void *>(&value), sizeof(T));
  for (unsigned &word : words)
    word = exchange(word);
  __builtin_memcpy(static_cast<void *>(&value), words, sizeof(T));
  return value;
}

/// The `value` of the work-item whose local id is `from`.
template <class T> T shuffled(sub_group /*group*/, const T &value, unsigned from) {
  return exchangedByWords(value, [from](unsigned word) { return hardware::shuffle(word, from); });
}

} // namespace sycl::detail
