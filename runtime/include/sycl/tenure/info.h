// The descriptors of `get_info`. Each is answered by an overload of `detail::query`.
#pragma once

#include "sycl/tenure/exception.h"
#include "sycl/tenure/index.h"

#include <string>
#include <vector>

namespace sycl {

class context;
class device;
class event;
class kernel;
class kernel_id;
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
  ext_intel_free_memory,
  ext_intel_memory_clock_rate,
  ext_intel_memory_bus_width,
};

/// Every device is a GPU with no images, and with no aspect from `usm_system_allocations` on. Only
/// the mock's are emulated.
template <aspect Aspect>
struct any_device_has : std::bool_constant<Aspect != aspect::cpu && Aspect != aspect::accelerator &&
                                           Aspect != aspect::custom && Aspect != aspect::image &&
                                           (aspect::usm_system_allocations > Aspect)> {};
template <aspect Aspect>
struct all_devices_have
    : std::bool_constant<any_device_has<Aspect>::value && Aspect != aspect::emulated &&
                         Aspect != aspect::host_debuggable && Aspect != aspect::fp64 &&
                         Aspect != aspect::usm_atomic_host_allocations &&
                         Aspect != aspect::usm_atomic_shared_allocations> {};
template <aspect Aspect> inline constexpr bool any_device_has_v = any_device_has<Aspect>::value;
template <aspect Aspect> inline constexpr bool all_devices_have_v = all_devices_have<Aspect>::value;

namespace info {
enum class device_type : std::uint8_t { cpu, gpu, accelerator, custom, automatic, host, all };
enum class local_mem_type : std::uint8_t { none, local, global };
enum class event_command_status : std::uint8_t { submitted, running, complete };
enum class global_mem_cache_type : std::uint8_t { none, read_only, read_write };
enum class execution_capability : std::uint8_t { exec_kernel, exec_native_kernel };
enum class partition_property : std::uint8_t {
  no_partition,
  partition_equally,
  partition_by_counts,
  partition_by_affinity_domain
};
enum class partition_affinity_domain : std::uint8_t {
  not_applicable,
  numa,
  L4_cache,
  L3_cache,
  L2_cache,
  L1_cache,
  next_partitionable
};
enum class fp_config : std::uint8_t {
  denorm,
  inf_nan,
  round_to_nearest,
  round_to_zero,
  round_to_inf,
  fma,
  correctly_rounded_divide_sqrt,
  soft_float
};
} // namespace info

// NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming): the arguments are names
// and types.
#define TENURE_DESCRIPTOR(space, descriptor, ...)                                                  \
  namespace info::space {                                                                          \
  struct descriptor {                                                                              \
    using return_type = __VA_ARGS__;                                                               \
  };                                                                                               \
  }
#define TENURE_QUERY(space, descriptor, ...)                                                       \
  namespace detail {                                                                               \
  TENURE_API info::space::descriptor::return_type query(__VA_ARGS__, info::space::descriptor);     \
  }
#define TENURE_INFO(Owner, space, descriptor, ...)                                                 \
  TENURE_DESCRIPTOR(space, descriptor, __VA_ARGS__) TENURE_QUERY(space, descriptor, const Owner &)
#define TENURE_DEVICE_INFO(...) TENURE_INFO(sycl::device, device, __VA_ARGS__)

TENURE_INFO(sycl::platform, platform, profile, std::string)
TENURE_INFO(sycl::platform, platform, version, std::string)
TENURE_INFO(sycl::platform, platform, name, std::string)
TENURE_INFO(sycl::platform, platform, vendor, std::string)
TENURE_INFO(sycl::platform, platform, extensions, std::vector<std::string>)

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
TENURE_DEVICE_INFO(preferred_vector_width_char, std::uint32_t)
TENURE_DEVICE_INFO(preferred_vector_width_short, std::uint32_t)
TENURE_DEVICE_INFO(preferred_vector_width_int, std::uint32_t)
TENURE_DEVICE_INFO(preferred_vector_width_long, std::uint32_t)
TENURE_DEVICE_INFO(preferred_vector_width_long_long, std::uint32_t)
TENURE_DEVICE_INFO(preferred_vector_width_float, std::uint32_t)
TENURE_DEVICE_INFO(preferred_vector_width_double, std::uint32_t)
TENURE_DEVICE_INFO(preferred_vector_width_half, std::uint32_t)
TENURE_DEVICE_INFO(native_vector_width_char, std::uint32_t)
TENURE_DEVICE_INFO(native_vector_width_short, std::uint32_t)
TENURE_DEVICE_INFO(native_vector_width_int, std::uint32_t)
TENURE_DEVICE_INFO(native_vector_width_long, std::uint32_t)
TENURE_DEVICE_INFO(native_vector_width_long_long, std::uint32_t)
TENURE_DEVICE_INFO(native_vector_width_float, std::uint32_t)
TENURE_DEVICE_INFO(native_vector_width_double, std::uint32_t)
TENURE_DEVICE_INFO(native_vector_width_half, std::uint32_t)
TENURE_DEVICE_INFO(image_support, bool)
TENURE_DEVICE_INFO(max_read_image_args, std::uint32_t)
TENURE_DEVICE_INFO(max_write_image_args, std::uint32_t)
TENURE_DEVICE_INFO(max_samplers, std::uint32_t)
TENURE_DEVICE_INFO(image2d_max_width, size_t)
TENURE_DEVICE_INFO(image2d_max_height, size_t)
TENURE_DEVICE_INFO(image3d_max_width, size_t)
TENURE_DEVICE_INFO(image3d_max_height, size_t)
TENURE_DEVICE_INFO(image3d_max_depth, size_t)
TENURE_DEVICE_INFO(image_max_buffer_size, size_t)
TENURE_DEVICE_INFO(half_fp_config, std::vector<info::fp_config>)
TENURE_DEVICE_INFO(single_fp_config, std::vector<info::fp_config>)
TENURE_DEVICE_INFO(double_fp_config, std::vector<info::fp_config>)
TENURE_DEVICE_INFO(global_mem_cache_type, info::global_mem_cache_type)
TENURE_DEVICE_INFO(global_mem_cache_line_size, std::uint32_t)
TENURE_DEVICE_INFO(global_mem_cache_size, std::uint64_t)
TENURE_DEVICE_INFO(error_correction_support, bool)
TENURE_DEVICE_INFO(max_constant_buffer_size, std::uint64_t)
TENURE_DEVICE_INFO(max_constant_args, std::uint32_t)
TENURE_DEVICE_INFO(host_unified_memory, bool)
TENURE_DEVICE_INFO(atomic_fence_order_capabilities, std::vector<memory_order>)
TENURE_DEVICE_INFO(atomic_fence_scope_capabilities, std::vector<memory_scope>)
TENURE_DEVICE_INFO(is_endian_little, bool)
TENURE_DEVICE_INFO(is_compiler_available, bool)
TENURE_DEVICE_INFO(is_linker_available, bool)
TENURE_DEVICE_INFO(queue_profiling, bool)
TENURE_DEVICE_INFO(built_in_kernel_ids, std::vector<kernel_id>)
TENURE_DEVICE_INFO(built_in_kernels, std::vector<std::string>)
TENURE_DEVICE_INFO(extensions, std::vector<std::string>)
TENURE_DEVICE_INFO(backend_version, std::string)
TENURE_DEVICE_INFO(printf_buffer_size, size_t)
TENURE_DEVICE_INFO(partition_properties, std::vector<info::partition_property>)
TENURE_DEVICE_INFO(partition_affinity_domains, std::vector<info::partition_affinity_domain>)
TENURE_DEVICE_INFO(partition_type_property, info::partition_property)
TENURE_DEVICE_INFO(partition_type_affinity_domain, info::partition_affinity_domain)
TENURE_DEVICE_INFO(execution_capabilities, std::vector<info::execution_capability>)
TENURE_DEVICE_INFO(profile, std::string)
TENURE_DEVICE_INFO(preferred_interop_user_sync, bool)
TENURE_DEVICE_INFO(parent_device, sycl::device)

TENURE_INFO(sycl::context, context, platform, sycl::platform)
TENURE_INFO(sycl::context, context, devices, std::vector<sycl::device>)
TENURE_INFO(sycl::context, context, atomic_memory_order_capabilities, std::vector<memory_order>)
TENURE_INFO(sycl::context, context, atomic_memory_scope_capabilities, std::vector<memory_scope>)
TENURE_INFO(sycl::context, context, atomic_fence_order_capabilities, std::vector<memory_order>)
TENURE_INFO(sycl::context, context, atomic_fence_scope_capabilities, std::vector<memory_scope>)
TENURE_INFO(sycl::queue, queue, context, sycl::context)
TENURE_INFO(sycl::queue, queue, device, sycl::device)

TENURE_INFO(sycl::event, event, command_execution_status, info::event_command_status)
TENURE_INFO(sycl::event, event_profiling, command_submit, std::uint64_t)
TENURE_INFO(sycl::event, event_profiling, command_start, std::uint64_t)
TENURE_INFO(sycl::event, event_profiling, command_end, std::uint64_t)

TENURE_INFO(sycl::kernel, kernel, num_args, std::uint32_t)
TENURE_INFO(sycl::kernel, kernel, attributes, std::string)

#define TENURE_KERNEL_INFO(descriptor, ...)                                                        \
  TENURE_DESCRIPTOR(kernel_device_specific, descriptor, __VA_ARGS__)                               \
  TENURE_QUERY(kernel_device_specific, descriptor, const kernel &, const device &)
TENURE_KERNEL_INFO(global_work_size, range<3>)
TENURE_KERNEL_INFO(work_group_size, size_t)
TENURE_KERNEL_INFO(compile_work_group_size, range<3>)
TENURE_KERNEL_INFO(preferred_work_group_size_multiple, size_t)
TENURE_KERNEL_INFO(private_mem_size, size_t)
TENURE_KERNEL_INFO(max_num_sub_groups, std::uint32_t)
TENURE_KERNEL_INFO(compile_num_sub_groups, std::uint32_t)
TENURE_KERNEL_INFO(max_sub_group_size, std::uint32_t)
TENURE_KERNEL_INFO(compile_sub_group_size, std::uint32_t)
// Binaries of earlier releases ask these three with no kernel.
TENURE_QUERY(kernel_device_specific, work_group_size, const device &)
TENURE_QUERY(kernel_device_specific, preferred_work_group_size_multiple, const device &)
TENURE_QUERY(kernel_device_specific, max_sub_group_size, const device &)

// A program asks for each of these only if the device has its aspect, and no device has.
#define TENURE_INTEL_INFO(descriptor, Type)                                                        \
  namespace ext::intel {                                                                           \
  TENURE_DESCRIPTOR(device, descriptor, Type)                                                      \
  }                                                                                                \
  namespace detail {                                                                               \
  inline Type query(const device &, ext::intel::info::device::descriptor) {                        \
    raise(errc::feature_not_supported, "the device lacks aspect::ext_intel_" #descriptor);         \
  }                                                                                                \
  }
TENURE_INTEL_INFO(free_memory, std::uint64_t)
TENURE_INTEL_INFO(memory_clock_rate, std::uint32_t)
TENURE_INTEL_INFO(memory_bus_width, std::uint32_t)

#undef TENURE_INTEL_INFO
#undef TENURE_KERNEL_INFO
#undef TENURE_DEVICE_INFO
#undef TENURE_INFO
#undef TENURE_QUERY
#undef TENURE_DESCRIPTOR
// NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)

namespace info::device {
template <int Dimensions = 3> struct max_work_item_sizes {
  using return_type = range<Dimensions>;
};
} // namespace info::device

namespace ext::oneapi::info::device {
using num_compute_units = sycl::info::device::max_compute_units;
} // namespace ext::oneapi::info::device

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
  /// The backend has no descriptors of its own.
  template <class Descriptor> typename Descriptor::return_type get_backend_info() const {
    return get_info<Descriptor>();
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
