#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

namespace tenure::bench {

using Work = std::function<void()>;
/// Does some work, and returns the microseconds of the part that counts.
using Timed = std::function<double()>;

inline double microsecondsOf(const Work &work) {
  const auto began = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - began)
      .count();
}

/// The two take turns. It prints their median times, and the ratio of those.
inline void compareTimes(const std::string &what, const Timed &ours, const Timed &theirs,
                         std::size_t turns = 51) {
  std::array<std::vector<double>, 2> times;
  for (std::size_t turn = 0; turn < 2 * turns; ++turn)
    times[turn % 2].push_back((turn % 2 == 0 ? ours : theirs)());
  for (std::vector<double> &side : times)
    std::sort(side.begin(), side.end());
  const double sycl = times[0][turns / 2];
  const double bare = times[1][turns / 2];
  std::printf("{\"what\": \"%s\", \"sycl_us\": %.3f, \"bare_us\": %.3f, \"time_ratio\": %.3f}\n",
              what.c_str(), sycl, bare, sycl / bare);
  std::fflush(stdout);
}

/// The same, for each of the `count` things that the two do.
inline void compare(const std::string &what, double count, const Work &ours, const Work &theirs) {
  compareTimes(
      what, [&] { return microsecondsOf(ours) / count; },
      [&] { return microsecondsOf(theirs) / count; });
}

} // namespace tenure::bench
