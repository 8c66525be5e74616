// The descriptors of `get_info`. Each is answered by an overload of `detail::query`.
#pragma once

#include "sycl/tenure/index.h"

#include <string>
#include <vector>

namespace sycl {

class context;
class device;
class event;
class kernel;
class platform;
class queue;

enum class aspect : std::uint8_t {
  cpu,
  gpu,
  accelerator,
  custom,
  emulated,
  host_debuggable,
  fp16,
  fp64,
  atomic64,
  image,
  online_compiler,
  online_linker,
  queue_profiling,
  usm_device_allocations,
  usm_host_allocations,
  usm_atomic_host_allocations,
  usm_shared_allocations,
  usm_atomic_shared_allocations,
  usm_system_allocations,
};

namespace info {
enum class device_type : std::uint8_t { cpu, gpu, accelerator, custom, automatic, host, all };
enum class local_mem_type : std::uint8_t { none, local, global };
enum class event_command_status : std::uint8_t { submitted, running, complete };
} // namespace info

// NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming): the arguments are names
// and types.
#define TENURE_INFO(Owner, space, descriptor, ...)                                                 \
  namespace info::space {                                                                          \
  struct descriptor {                                                                              \
    using return_type = __VA_ARGS__;                                                               \
  };                                                                                               \
  }                                                                                                \
  namespace detail {                                                                               \
  TENURE_API __VA_ARGS__ query(const Owner &, info::space::descriptor);                            \
  }
#define TENURE_DEVICE_INFO(...) TENURE_INFO(sycl::device, device, __VA_ARGS__)

TENURE_INFO(sycl::platform, platform, profile, std::string)
TENURE_INFO(sycl::platform, platform, version, std::string)
TENURE_INFO(sycl::platform, platform, name, std::string)
TENURE_INFO(sycl::platform, platform, vendor, std::string)

TENURE_DEVICE_INFO(device_type, info::device_type)
TENURE_DEVICE_INFO(vendor_id, std::uint32_t)
TENURE_DEVICE_INFO(max_compute_units, std::uint32_t)
TENURE_DEVICE_INFO(max_work_item_dimensions, std::uint32_t)
TENURE_DEVICE_INFO(max_work_group_size, size_t)
TENURE_DEVICE_INFO(max_num_sub_groups, std::uint32_t)
TENURE_DEVICE_INFO(sub_group_sizes, std::vector<size_t>)
TENURE_DEVICE_INFO(max_clock_frequency, std::uint32_t)
TENURE_DEVICE_INFO(address_bits, std::uint32_t)
TENURE_DEVICE_INFO(max_mem_alloc_size, std::uint64_t)
TENURE_DEVICE_INFO(max_parameter_size, size_t)
TENURE_DEVICE_INFO(mem_base_addr_align, std::uint32_t)
TENURE_DEVICE_INFO(global_mem_size, std::uint64_t)
TENURE_DEVICE_INFO(local_mem_type, info::local_mem_type)
TENURE_DEVICE_INFO(local_mem_size, std::uint64_t)
TENURE_DEVICE_INFO(atomic_memory_order_capabilities, std::vector<memory_order>)
TENURE_DEVICE_INFO(atomic_memory_scope_capabilities, std::vector<memory_scope>)
TENURE_DEVICE_INFO(profiling_timer_resolution, size_t)
TENURE_DEVICE_INFO(is_available, bool)
TENURE_DEVICE_INFO(partition_max_sub_devices, std::uint32_t)
TENURE_DEVICE_INFO(platform, sycl::platform)
TENURE_DEVICE_INFO(name, std::string)
TENURE_DEVICE_INFO(vendor, std::string)
TENURE_DEVICE_INFO(driver_version, std::string)
TENURE_DEVICE_INFO(version, std::string)
TENURE_DEVICE_INFO(aspects, std::vector<aspect>)

TENURE_INFO(sycl::context, context, platform, sycl::platform)
TENURE_INFO(sycl::context, context, devices, std::vector<sycl::device>)
TENURE_INFO(sycl::queue, queue, context, sycl::context)
TENURE_INFO(sycl::queue, queue, device, sycl::device)

TENURE_INFO(sycl::event, event, command_execution_status, info::event_command_status)
TENURE_INFO(sycl::event, event_profiling, command_submit, std::uint64_t)
TENURE_INFO(sycl::event, event_profiling, command_start, std::uint64_t)
TENURE_INFO(sycl::event, event_profiling, command_end, std::uint64_t)

TENURE_INFO(sycl::device, kernel_device_specific, work_group_size, size_t)
TENURE_INFO(sycl::device, kernel_device_specific, preferred_work_group_size_multiple, size_t)
TENURE_INFO(sycl::device, kernel_device_specific, max_sub_group_size, std::uint32_t)
#undef TENURE_DEVICE_INFO
#undef TENURE_INFO
// NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)

namespace info::device {
template <int Dimensions = 3> struct max_work_item_sizes {
  using return_type = range<Dimensions>;
};
} // namespace info::device

namespace detail {

TENURE_API size_t largestGroupAlong(const device &target, int axis);

template <int Dimensions>
range<Dimensions> query(const device &target,
                        info::device::max_work_item_sizes<Dimensions> /*descriptor*/) {
  range<Dimensions> sizes;
  for (int d = 0; d < Dimensions; ++d)
    sizes[d] = largestGroupAlong(target, Dimensions - 1 - d);
  return sizes;
}

/// What every SYCL object answers in the same way. `Self` has a member `identity()`.
template <class Self> struct Object {
  static constexpr backend get_backend() noexcept { return backend::ext_tenure_offload; }

  template <class Descriptor> typename Descriptor::return_type get_info() const {
    return query(static_cast<const Self &>(*this), Descriptor());
  }

  friend bool operator==(const Self &a, const Self &b) {
    return Access::identity(a) == Access::identity(b);
  }
  friend bool operator!=(const Self &a, const Self &b) { return !(a == b); }

private:
  friend Self;
  Object() = default;
};

template <class Self> struct Hash {
  size_t operator()(const Self &object) const {
    const Identity identity = Access::identity(object);
    return identity[0] ^ (identity[1] * 0x9E3779B97F4A7C15);
  }
};

} // namespace detail
} // namespace sycl
