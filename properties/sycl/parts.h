// The parts of SYCL that a runtime may lack. A macro TENURE_HAS_... turns on each.
#pragma once

#include <sycl/sycl.hpp>

#include <array>
#include <vector>

namespace tenure_interpreter {

using Events = std::vector<sycl::event>;
/// What an allocation holds, and what a kernel writes.
using Words = std::array<unsigned, 4>;

/// Without a context of its own, a scenario's context stands for its devices' default one.
inline sycl::context makeContext(const std::vector<sycl::device> &devices) {
#ifdef TENURE_HAS_CONTEXTS
  return sycl::context(devices);
#else
  return sycl::queue(devices.front()).get_context();
#endif
}

inline sycl::queue makeQueue([[maybe_unused]] const sycl::context &context,
                             const sycl::device &device) {
#ifdef TENURE_HAS_CONTEXTS
  // NOLINTNEXTLINE(modernize-return-braced-init-list): SYCL 2020 makes this constructor explicit.
  return sycl::queue(context, device);
#else
  return sycl::queue(device);
#endif
}

#ifdef TENURE_HAS_FILLS
inline sycl::event fill(sycl::queue &queue, unsigned *to, int byte, const Events &after) {
  return queue.memset(to, byte, sizeof(Words), after);
}
#endif

#ifdef TENURE_HAS_COPIES
inline sycl::event copy(sycl::queue &queue, unsigned *to, const unsigned *from,
                        const Events &after) {
  return queue.memcpy(to, from, sizeof(Words), after);
}
#endif

#ifdef TENURE_HAS_POLLS
inline bool isComplete(const sycl::event &event) {
  return event.get_info<sycl::info::event::command_execution_status>() ==
         sycl::info::event_command_status::complete;
}
#endif

} // namespace tenure_interpreter
