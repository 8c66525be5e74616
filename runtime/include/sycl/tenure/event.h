#pragma once

#include "sycl/tenure/info.h"

#include <memory>

namespace sycl {
namespace detail {

class CommandDispatcher;
struct Progress;

struct EventState {
  std::shared_ptr<CommandDispatcher> dispatcher;
  /// The command's place in the dispatcher's device queue, unless `progress` has it.
  std::uint64_t ticket = 0;
  /// Only for a command that is timed or empty, or that did not go to the device at once.
  std::shared_ptr<Progress> progress;
};

} // namespace detail

class TENURE_API event : public detail::Object<event> {
public:
  event() = default;

  void wait() const;
  void wait_and_throw() const;
  static void wait(const std::vector<event> &events);
  static void wait_and_throw(const std::vector<event> &events);

  /// In nanoseconds of the host's steady clock.
  template <class Descriptor> typename Descriptor::return_type get_profiling_info() const {
    return get_info<Descriptor>();
  }

private:
  friend detail::Access;
  explicit event(detail::EventState state) : state_(std::move(state)) {}
  detail::Identity identity() const {
    const void *owner =
        state_.progress ? static_cast<void *>(state_.progress.get()) : state_.dispatcher.get();
    return {reinterpret_cast<std::uintptr_t>(owner), state_.ticket};
  }

  detail::EventState state_;
};

} // namespace sycl

template <> struct std::hash<sycl::event> : sycl::detail::Hash<sycl::event> {};
