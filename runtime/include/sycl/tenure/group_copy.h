// Copies between local and global memory that a work-group makes together.
#pragma once

#include "sycl/tenure/multi_ptr.h"
#include "tenure/work_item.h"

namespace sycl {

/// Each work-item makes its share of a copy at once, so the wait is a barrier.
class device_event {
public:
  void wait() const noexcept {
    if (shared_)
      ::tenure::on_device::barrier();
  }

private:
  friend detail::Access;
  explicit device_event(bool shared) : shared_(shared) {}

  bool shared_;
};

namespace detail {

/// The members that `group` and `nd_item` share.
template <class Self> class GroupCopies {
public:
  template <class To, class From, access::decorated OfTo, access::decorated OfFrom>
  device_event async_work_group_copy(local_ptr<To, OfTo> to, global_ptr<From, OfFrom> from,
                                     size_t count, size_t stride = 1) const noexcept {
    return copy(to.get(), 1, from.get(), stride, count);
  }
  template <class To, class From, access::decorated OfTo, access::decorated OfFrom>
  device_event async_work_group_copy(global_ptr<To, OfTo> to, local_ptr<From, OfFrom> from,
                                     size_t count, size_t stride = 1) const noexcept {
    return copy(to.get(), stride, from.get(), 1, count);
  }

  template <class... Events> void wait_for(Events... events) const noexcept {
    (events.wait(), ...);
  }

private:
  friend Self;
  GroupCopies() = default;

  template <class T>
  device_event copy(T *to, size_t toStride, const T *from, size_t fromStride, size_t count) const {
    const size_t step = ::tenure::on_device::linearGroupSize();
    for (size_t i = ::tenure::on_device::linearLocalId(); i < count; i += step)
      to[i * toStride] = from[i * fromStride];
    return Access::make<device_event>(step > 1);
  }
};

} // namespace detail
} // namespace sycl
