// Scans for NVIDIA's groups of whole warps. The general scan reads its sizes at run time, and so
// its exchanges are neither unrolled nor known to take every lane.
#pragma once

#include "sycl/tenure/local.h"
#include "sycl/tenure/shuffle.h"

#ifdef __NVPTX__
namespace sycl::detail {

inline constexpr unsigned warpSize = 32;

/// A large type would take too much local memory.
template <class T> bool suitsWarpScan() {
  return sizeof(T) <= 16 && hardware::linearGroupSize() % warpSize == 0;
}

/// A lane with none that far before it gets its own value.
template <class T> T fromEarlierLane(const T &value, unsigned distance) {
  return exchangedByWords(value, [&](unsigned word) {
    asm volatile("shfl.sync.up.b32 %0, %0, %1, 0, -1;" : "+r"(word) : "r"(distance));
    return word;
  });
}

template <class T> T fromLaneByXor(const T &value, unsigned mask) {
  return exchangedByWords(value, [&](unsigned word) {
    asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(mask));
    return word;
  });
}

template <class T> T fromLane(const T &value, unsigned lane) {
  return exchangedByWords(value, [&](unsigned word) {
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(lane));
    return word;
  });
}

template <class T, class Operation> T scannedInWarp(T value, const Operation &operation) {
#pragma unroll
  for (unsigned distance = 1; distance < warpSize; distance *= 2)
    if (const T earlier = fromEarlierLane(value, distance); hardware::lane() >= distance)
      value = static_cast<T>(operation(earlier, value));
  return value;
}

/// Every lane combines the same values in the same order.
template <class T, class Operation> T reducedInWarp(T value, const Operation &operation) {
#pragma unroll
  for (unsigned distance = 1; distance < warpSize; distance *= 2) {
    const T other = fromLaneByXor(value, distance);
    value = static_cast<T>((hardware::lane() & distance) != 0 ? operation(other, value)
                                                              : operation(value, other));
  }
  return value;
}

/// Sets the three, which come in as the work-item's value.
template <bool Exclusive, bool WholeGroup, class T, class Operation>
void scanWarps(T &inclusive, T &exclusive, T &total, const Operation &operation) {
  const unsigned lane = hardware::lane(), warp = hardware::subGroupId();
  inclusive = scannedInWarp(inclusive, operation);
  if constexpr (Exclusive)
    exclusive = fromEarlierLane(inclusive, 1);
  if constexpr (!WholeGroup) {
    total = fromLane(inclusive, warpSize - 1);
  } else {
    // The next call writes each half only after a barrier that follows this call's reads of it.
    T *const totals = static_cast<T *>(tenureLocalMemory(2 * warpSize * sizeof(T), alignof(T)));
    T *const upTo = totals + warpSize;
    const unsigned last = hardware::subGroupCount() - 1;
    if (lane == warpSize - 1)
      totals[warp] = inclusive;
    hardware::barrier();
    if (warp == 0)
      upTo[lane] = scannedInWarp(totals[lane < last ? lane : last], operation);
    hardware::barrier();
    total = upTo[last];
    if (warp != 0) {
      const T before = upTo[warp - 1];
      inclusive = static_cast<T>(operation(before, inclusive));
      exclusive = lane == 0 ? before : static_cast<T>(operation(before, exclusive));
    }
  }
}

} // namespace sycl::detail
#endif
