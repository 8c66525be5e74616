#pragma once

#include "sycl/tenure/handler.h"

namespace sycl {
namespace detail {
struct QueueState;
}

namespace ext::tenure::property::queue {
/// Gives only the order that SYCL promises: without `in_order`, independent commands run at once;
/// and a wait for an event ends with its own command. `TENURE_QUEUES=concurrent` gives it to all.
struct concurrent : detail::Property<3> {};
} // namespace ext::tenure::property::queue

/// Hints, which liboffload has no call for.
namespace ext::oneapi::property::queue {
struct priority_normal : detail::Property<4> {};
struct priority_low : detail::Property<5> {};
struct priority_high : detail::Property<6> {};
} // namespace ext::oneapi::property::queue

/// By default the device runs a queue's commands in order. Without `in_order`, they may pass a host
/// task that they do not depend on. Dropping a queue does not wait for its work.
class TENURE_API queue : public detail::Object<queue> {
  using Events = std::vector<event>;
  template <class T, class List> using Global = ext::oneapi::experimental::device_global<T, List>;

public:
  queue(const context &in, const device &target, const async_handler &onError,
        const property_list &properties = {});
  queue(const context &in, const device &target, const property_list &properties = {})
      : queue(in, target, async_handler(), properties) {}
  queue(const device &target, const async_handler &onError, const property_list &properties = {})
      : queue(target.get_platform().khr_get_default_context(), target, onError, properties) {}
  explicit queue(const device &target, const property_list &properties = {})
      : queue(target, async_handler(), properties) {}
  explicit queue(const async_handler &onError, const property_list &properties = {})
      : queue(device(), onError, properties) {}
  explicit queue(const property_list &properties = {}) : queue(device(), properties) {}

  template <class Selector, detail::IfSelector<Selector> = 0>
  queue(const Selector &selector, const async_handler &onError,
        const property_list &properties = {})
      : queue(device(selector), onError, properties) {}
  template <class Selector, detail::IfSelector<Selector> = 0>
  explicit queue(const Selector &selector, const property_list &properties = {})
      : queue(device(selector), properties) {}
  template <class Selector, detail::IfSelector<Selector> = 0>
  queue(const context &in, const Selector &selector, const async_handler &onError,
        const property_list &properties = {})
      : queue(in, device(selector), onError, properties) {}
  template <class Selector, detail::IfSelector<Selector> = 0>
  queue(const context &in, const Selector &selector, const property_list &properties = {})
      : queue(in, device(selector), properties) {}

  context get_context() const;
  device get_device() const;
  bool is_in_order() const { return has_property<property::queue::in_order>(); }
  template <class Property> bool has_property() const noexcept {
    return properties().has_property<Property>();
  }
  template <class Property> Property get_property() const {
    return properties().get_property<Property>();
  }

  template <class Group> event submit(Group group) {
    return run(
        [](void *function, handler &commands) { (*static_cast<Group *>(function))(commands); },
        static_cast<void *>(&group));
  }
  /// The second queue is never needed.
  template <class Group> event submit(Group group, const queue & /*secondary*/) {
    return submit(std::move(group));
  }

  /// Throws `errc::kernel` if an assert failed in a kernel.
  void wait();
  void wait_and_throw();
  void throw_asynchronous();

  event ext_oneapi_submit_barrier() {
    return submit([](handler &commands) { commands.ext_oneapi_barrier(); });
  }
  event ext_oneapi_submit_barrier(const Events &earlier) {
    return submit([&](handler &commands) { commands.ext_oneapi_barrier(earlier); });
  }

  // Each shortcut may be given an event, or a list of them, to depend on.
  template <class Name = detail::Unnamed, class Function>
  event single_task(const Function &function) {
    return submit([&](handler &commands) { commands.single_task<Name>(function); });
  }
  template <class Name = detail::Unnamed, class Earlier = Events, class Function>
  event single_task(const Earlier &earlier, const Function &function) {
    return after(earlier, [&](handler &commands) { commands.single_task<Name>(function); });
  }

#define TENURE_PARALLEL_FOR(Space, ...)                                                            \
  template <class Name = detail::Unnamed, __VA_ARGS__>                                             \
  event parallel_for(Space space, const Parts &...parts) {                                         \
    return submit([&](handler &commands) { commands.parallel_for<Name>(space, parts...); });       \
  }                                                                                                \
  template <class Name = detail::Unnamed, __VA_ARGS__>                                             \
  event parallel_for(Space space, const event &earlier, const Parts &...parts) {                   \
    return after(earlier,                                                                          \
                 [&](handler &commands) { commands.parallel_for<Name>(space, parts...); });        \
  }                                                                                                \
  template <class Name = detail::Unnamed, __VA_ARGS__>                                             \
  event parallel_for(Space space, const Events &earlier, const Parts &...parts) {                  \
    return after(earlier,                                                                          \
                 [&](handler &commands) { commands.parallel_for<Name>(space, parts...); });        \
  }
  TENURE_PARALLEL_FOR(range<1>, class... Parts)
  TENURE_PARALLEL_FOR(range<2>, class... Parts)
  TENURE_PARALLEL_FOR(range<3>, class... Parts)
  TENURE_PARALLEL_FOR(nd_range<Dimensions>, int Dimensions, class... Parts)
#undef TENURE_PARALLEL_FOR

  template <class Earlier = Events>
  event memcpy(void *to, const void *from, size_t size, const Earlier &earlier = {}) {
    return after(earlier, [&](handler &commands) { commands.memcpy(to, from, size); });
  }
  template <class T, class Earlier = Events>
  event copy(const T *from, T *to, size_t count, const Earlier &earlier = {}) {
    return memcpy(to, from, count * sizeof(T), earlier);
  }
  template <class T, class Earlier = Events>
  event fill(void *to, const T &pattern, size_t count, const Earlier &earlier = {}) {
    return after(earlier, [&](handler &commands) { commands.fill(to, pattern, count); });
  }
  template <class Earlier = Events>
  event memset(void *to, int value, size_t size, const Earlier &earlier = {}) {
    return fill(to, static_cast<unsigned char>(value), size, earlier);
  }
  template <class Earlier = Events>
  event prefetch(const void *memory, size_t size, const Earlier &earlier = {}) {
    return after(earlier, [&](handler &commands) { commands.prefetch(memory, size); });
  }
  template <class Earlier = Events>
  event mem_advise(const void *memory, size_t size, int /*advice*/, const Earlier &earlier = {}) {
    return prefetch(memory, size, earlier);
  }

  template <class T, class List, class Earlier = Events>
  event memcpy(Global<T, List> &to, const void *from, size_t size = sizeof(T), size_t offset = 0,
               const Earlier &earlier = {}) {
    return after(earlier, [&](handler &commands) { commands.memcpy(to, from, size, offset); });
  }
  template <class T, class List, class Earlier = Events>
  event memcpy(void *to, const Global<T, List> &from, size_t size = sizeof(T), size_t offset = 0,
               const Earlier &earlier = {}) {
    return after(earlier, [&](handler &commands) { commands.memcpy(to, from, size, offset); });
  }
  template <class T, class List, class Earlier = Events, class E = std::remove_all_extents_t<T>>
  event copy(const detail::Exactly<E> *from, Global<T, List> &to,
             size_t count = detail::elementsOf<T>, size_t first = 0, const Earlier &earlier = {}) {
    return memcpy(to, from, count * sizeof(E), first * sizeof(E), earlier);
  }
  template <class T, class List, class Earlier = Events, class E = std::remove_all_extents_t<T>>
  event copy(const Global<T, List> &from, detail::Exactly<E> *to,
             size_t count = detail::elementsOf<T>, size_t first = 0, const Earlier &earlier = {}) {
    return memcpy(to, from, count * sizeof(E), first * sizeof(E), earlier);
  }

  // These take placeholders.
  template <class From, class To,
            detail::If<detail::isAccessor<From> || detail::isAccessor<To>> = 0>
  event copy(const From &from, const To &to) {
    return submit([&](handler &commands) {
      if constexpr (detail::isAccessor<From>)
        commands.require(from);
      if constexpr (detail::isAccessor<To>)
        commands.require(to);
      commands.copy(from, to);
    });
  }
  template <class Accessor, detail::IfAccessor<Accessor> = 0>
  event fill(const Accessor &to, const typename Accessor::value_type &pattern) {
    return submit([&](handler &commands) {
      commands.require(to);
      commands.fill(to, pattern);
    });
  }
  template <class Accessor, detail::IfAccessor<Accessor> = 0>
  event update_host(const Accessor &used) {
    return submit([&](handler &commands) {
      commands.require(used);
      commands.update_host(used);
    });
  }

private:
  friend detail::Access;
  detail::Identity identity() const { return {reinterpret_cast<std::uintptr_t>(state_.get())}; }
  const property_list &properties() const noexcept;
  event run(void (*call)(void *, handler &), void *group);

  template <class Earlier, class Group> event after(const Earlier &earlier, const Group &group) {
    return submit([&](handler &commands) {
      commands.depends_on(earlier);
      group(commands);
    });
  }

  std::shared_ptr<detail::QueueState> state_;
};

} // namespace sycl

template <> struct std::hash<sycl::queue> : sycl::detail::Hash<sycl::queue> {};
