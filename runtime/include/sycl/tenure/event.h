#pragma once

#include "sycl/tenure/info.h"

#include <memory>

namespace sycl {
namespace detail {

struct DeviceQueue;
struct Node;

struct EventState {
  /// Whether it names a command.
  bool valid() const { return queue || node; }

  std::shared_ptr<DeviceQueue> queue;
  /// The command's place in `queue`, unless it has a node. With neither, the event's identity.
  std::uint64_t ticket = 0;
  /// Only for a command that is timed or empty, or that did not go to the device at once.
  std::shared_ptr<Node> node;
};

TENURE_API std::uint64_t newEventIdentity() noexcept;

} // namespace detail

class TENURE_API event : public detail::Object<event> {
public:
  /// Complete, and equal only to its copies.
  event() noexcept : state_{{}, detail::newEventIdentity(), {}} {}

  /// Khronos' tests take its address as a member's.
  // NOLINTNEXTLINE(readability-convert-member-functions-to-static,bugprone-derived-method-shadowing-base-method)
  constexpr backend get_backend() const noexcept { return Object::get_backend(); }

  /// The events that it depends on directly. Those whose queue is gone may be left out.
  std::vector<event> get_wait_list() const;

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
    const void *owner = state_.node ? static_cast<void *>(state_.node.get()) : state_.queue.get();
    return {reinterpret_cast<std::uintptr_t>(owner), state_.ticket};
  }

  detail::EventState state_;
};

} // namespace sycl

template <> struct std::hash<sycl::event> : sycl::detail::Hash<sycl::event> {};
