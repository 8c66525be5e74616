// Platforms, devices and contexts, and what they say of themselves.
#include "base/text.h"
#include "sycl/state.h"
#include "sycl/tenure/accessor.h"
#include "sycl/tenure/interop.h"
#include "tenure/device_code.h"

namespace sycl {

using detail::Access;
using detail::guarded;
using detail::infoOf;

namespace {

const std::vector<tenure::DeviceInfo> &allDevices() {
  return *guarded([] { return &tenure::Runtime::current().devices(); });
}

std::vector<info::fp_config> ieeeArithmetic() {
  using enum info::fp_config;
  return {denorm, inf_nan, round_to_nearest, round_to_zero, round_to_inf, fma};
}

/// The default is the last and largest. The mock's Intel device has a real one's sizes.
std::vector<size_t> subGroupSizesOf(const tenure::DeviceInfo &info) {
  if (info.target.family() == tenure::Family::SpirV &&
      info.compileTarget.family() == tenure::Family::X86)
    return {8, 16, info.facts.subGroupSize};
  return {info.facts.subGroupSize};
}

/// CUDA's default. The mock prints at once, and the others print nothing.
size_t printfBufferOf(const tenure::DeviceInfo &info) {
  const tenure::Family family = info.compileTarget.family();
  return family == tenure::Family::Nvidia || family == tenure::Family::X86 ? size_t{1} << 20 : 0;
}

template <class Answer> Answer refuse(const char *reason) { detail::raise(errc::invalid, reason); }

} // namespace

const tenure::DeviceInfo &detail::infoOf(const device &target) {
  return allDevices().at(indexOf(target));
}

device::device() : device(default_selector_v) {}

device device::best(const std::function<int(const device &)> &score) {
  std::optional<device> best;
  int highest = -1;
  std::string offered;
  for (const device &candidate : get_devices()) {
    if (const int points = score(candidate); points > highest) {
      best = candidate;
      highest = points;
    }
    offered += tenure::concat(offered.empty() ? "" : ", ", infoOf(candidate).name);
  }
  if (!best)
    detail::raise(errc::runtime,
                  "the selector takes none of the devices, which are GPUs: " + offered);
  return *best;
}

std::vector<device> device::get_devices(info::device_type type) {
  using enum info::device_type;
  std::vector<device> devices;
  size_t count = type == all || type == gpu ? allDevices().size() : 0;
  if (type == automatic)
    count = 1;
  devices.reserve(count);
  for (size_t index = 0; index < count; ++index)
    devices.push_back(device(index));
  return devices;
}

bool device::has(aspect wanted) const {
  return std::ranges::count(get_info<info::device::aspects>(), wanted) != 0;
}

platform device::get_platform() const {
  const auto &all = allDevices();
  const auto first = std::ranges::find(all, infoOf(*this).platform, &tenure::DeviceInfo::platform);
  return Access::make<platform>(device(static_cast<size_t>(first - all.begin())));
}

std::vector<device> platform::get_devices(info::device_type type) const {
  std::vector<device> devices = device::get_devices(type);
  std::erase_if(devices, [&](const device &each) { return each.get_platform() != *this; });
  return devices;
}

std::vector<platform> platform::get_platforms() {
  std::vector<platform> platforms;
  for (const device &each : device::get_devices())
    if (each.get_platform().state_ == each)
      platforms.push_back(each.get_platform());
  return platforms;
}

context platform::khr_get_default_context() const {
  return Access::make<context>(std::make_shared<const detail::ContextState>(
      guarded([&] { return tenure::Runtime::current().defaultContext(detail::indexOf(state_)); }),
      get_devices()));
}

context::context(const std::vector<device> &devices, async_handler handler,
                 const property_list & /*properties*/) {
  std::vector<size_t> indices(devices.size());
  std::ranges::transform(devices, indices.begin(), detail::indexOf);
  state_ = std::make_shared<const detail::ContextState>(
      guarded([&] { return tenure::Runtime::current().createContext(indices); }), devices,
      std::move(handler));
}

std::vector<device> context::get_devices() const { return state_->devices; }

detail::Identity context::identity() const {
  return {static_cast<std::uintptr_t>(state_->core.id())};
}

namespace detail {

void checkMember(const context &in, const device &target) {
  if (std::ranges::count(Access::state(in)->devices, target) == 0)
    raise(errc::invalid, "the device is not in the context");
}

void *nativeOf(const device &object) { return infoOf(object).handle.address; }
void *nativeOf(const context &object) {
  return guarded([&] { return coreOf(object).native().address; });
}

size_t largestGroupAlong(const device &target, int axis) {
  return infoOf(target).facts.groupSizes.at(static_cast<size_t>(axis));
}

std::vector<aspect> query(const device &object, info::device::aspects /*descriptor*/) {
  using enum aspect;
  std::vector aspects{gpu,
                      fp16,
                      atomic64,
                      online_compiler,
                      online_linker,
                      queue_profiling,
                      usm_device_allocations,
                      usm_host_allocations,
                      usm_shared_allocations};
  if (guarded([&] { return tenure::Runtime::current().hasDoubles(indexOf(object)); }))
    aspects.push_back(fp64);
  if (infoOf(object).compileTarget.family() == tenure::Family::X86)
    aspects.insert(aspects.end(), {emulated, host_debuggable, usm_atomic_host_allocations,
                                   usm_atomic_shared_allocations});
  return aspects;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define TENURE_ANSWER(Owner, space, descriptor, ...)                                               \
  info::space::descriptor::return_type query([[maybe_unused]] const Owner &object,                 \
                                             info::space::descriptor) {                            \
    return __VA_ARGS__;                                                                            \
  }
#define TENURE_DEVICE(...) TENURE_ANSWER(device, device, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

TENURE_ANSWER(platform, platform, profile, "FULL_PROFILE")
TENURE_ANSWER(platform, platform, version, infoOf(Access::state(object)).facts.driverVersion)
TENURE_ANSWER(platform, platform, name, infoOf(Access::state(object)).platform)
TENURE_ANSWER(platform, platform, vendor, infoOf(Access::state(object)).facts.vendor)
TENURE_ANSWER(platform, platform, extensions, {})

TENURE_DEVICE(device_type, info::device_type::gpu)
TENURE_DEVICE(vendor_id, infoOf(object).facts.vendorId)
TENURE_DEVICE(max_compute_units, infoOf(object).facts.computeUnits)
TENURE_DEVICE(max_work_item_dimensions, 3)
TENURE_DEVICE(max_work_group_size, infoOf(object).facts.groupSize)
TENURE_DEVICE(max_num_sub_groups,
              infoOf(object).facts.groupSize /
                  static_cast<std::uint32_t>(subGroupSizesOf(infoOf(object)).front()))
TENURE_DEVICE(sub_group_sizes, subGroupSizesOf(infoOf(object)))
TENURE_DEVICE(max_clock_frequency, infoOf(object).facts.megahertz)
TENURE_DEVICE(address_bits, 64)
TENURE_DEVICE(max_mem_alloc_size, infoOf(object).facts.largestAllocation)
TENURE_DEVICE(max_parameter_size, tenure::on_device::largestClosure)
TENURE_DEVICE(mem_base_addr_align, 512)
TENURE_DEVICE(global_mem_size, infoOf(object).facts.memory)
TENURE_DEVICE(local_mem_type, info::local_mem_type::local)
TENURE_DEVICE(local_mem_size, localMemoryOf(infoOf(object)))
TENURE_DEVICE(atomic_memory_order_capabilities,
              {memory_order_relaxed, memory_order_acquire, memory_order_release,
               memory_order_acq_rel, memory_order_seq_cst})
TENURE_DEVICE(atomic_memory_scope_capabilities,
              {memory_scope_work_item, memory_scope_sub_group, memory_scope_work_group,
               memory_scope_device, memory_scope_system})
TENURE_DEVICE(profiling_timer_resolution, 1)
TENURE_DEVICE(is_available, true)
TENURE_DEVICE(partition_max_sub_devices, 0)
TENURE_DEVICE(platform, object.get_platform())
TENURE_DEVICE(name, infoOf(object).name)
TENURE_DEVICE(vendor, infoOf(object).facts.vendor)
TENURE_DEVICE(driver_version, infoOf(object).facts.driverVersion)
TENURE_DEVICE(version, infoOf(object).target.name())
TENURE_DEVICE(preferred_vector_width_char, 1)
TENURE_DEVICE(preferred_vector_width_short, 1)
TENURE_DEVICE(preferred_vector_width_int, 1)
TENURE_DEVICE(preferred_vector_width_long, 1)
TENURE_DEVICE(preferred_vector_width_long_long, 1)
TENURE_DEVICE(preferred_vector_width_float, 1)
TENURE_DEVICE(preferred_vector_width_double, object.has(aspect::fp64) ? 1 : 0)
TENURE_DEVICE(preferred_vector_width_half, 1)
TENURE_DEVICE(native_vector_width_char, 1)
TENURE_DEVICE(native_vector_width_short, 1)
TENURE_DEVICE(native_vector_width_int, 1)
TENURE_DEVICE(native_vector_width_long, 1)
TENURE_DEVICE(native_vector_width_long_long, 1)
TENURE_DEVICE(native_vector_width_float, 1)
TENURE_DEVICE(native_vector_width_double, object.has(aspect::fp64) ? 1 : 0)
TENURE_DEVICE(native_vector_width_half, 1)
TENURE_DEVICE(image_support, object.has(aspect::image))
TENURE_DEVICE(max_read_image_args, 0)
TENURE_DEVICE(max_write_image_args, 0)
TENURE_DEVICE(max_samplers, 0)
TENURE_DEVICE(image2d_max_width, 0)
TENURE_DEVICE(image2d_max_height, 0)
TENURE_DEVICE(image3d_max_width, 0)
TENURE_DEVICE(image3d_max_height, 0)
TENURE_DEVICE(image3d_max_depth, 0)
TENURE_DEVICE(image_max_buffer_size, 0)
TENURE_DEVICE(half_fp_config, ieeeArithmetic())
TENURE_DEVICE(single_fp_config,
              {info::fp_config::inf_nan, info::fp_config::round_to_nearest, info::fp_config::fma})
TENURE_DEVICE(double_fp_config,
              object.has(aspect::fp64) ? ieeeArithmetic() : std::vector<info::fp_config>())
// liboffload does not tell these four.
TENURE_DEVICE(global_mem_cache_type, info::global_mem_cache_type::none)
TENURE_DEVICE(global_mem_cache_line_size, 0)
TENURE_DEVICE(global_mem_cache_size, 0)
TENURE_DEVICE(error_correction_support, false)
TENURE_DEVICE(max_constant_buffer_size, infoOf(object).facts.largestAllocation)
TENURE_DEVICE(max_constant_args, tenure::on_device::largestClosure / sizeof(accessor<int, 3>))
TENURE_DEVICE(host_unified_memory, false)
TENURE_DEVICE(atomic_fence_order_capabilities,
              object.get_info<info::device::atomic_memory_order_capabilities>())
TENURE_DEVICE(atomic_fence_scope_capabilities,
              object.get_info<info::device::atomic_memory_scope_capabilities>())
TENURE_DEVICE(is_endian_little, true)
TENURE_DEVICE(is_compiler_available, object.has(aspect::online_compiler))
TENURE_DEVICE(is_linker_available, object.has(aspect::online_linker))
TENURE_DEVICE(queue_profiling, object.has(aspect::queue_profiling))
TENURE_DEVICE(built_in_kernel_ids, {})
TENURE_DEVICE(built_in_kernels, {})
TENURE_DEVICE(extensions, {})
TENURE_DEVICE(backend_version, infoOf(object).facts.driverVersion)
TENURE_DEVICE(printf_buffer_size, printfBufferOf(infoOf(object)))
TENURE_DEVICE(partition_properties, {})
TENURE_DEVICE(partition_affinity_domains, {})
TENURE_DEVICE(partition_type_property, info::partition_property::no_partition)
TENURE_DEVICE(partition_type_affinity_domain, info::partition_affinity_domain::not_applicable)
TENURE_DEVICE(execution_capabilities, refuse<std::vector<info::execution_capability>>(
                                          "only OpenCL devices have execution_capabilities"))
TENURE_DEVICE(profile, refuse<std::string>("only OpenCL devices have profile"))
TENURE_DEVICE(preferred_interop_user_sync,
              refuse<bool>("only OpenCL devices have preferred_interop_user_sync"))
TENURE_DEVICE(parent_device, refuse<device>("the device is not a sub-device"))

TENURE_ANSWER(context, context, platform, object.get_platform())
TENURE_ANSWER(context, context, devices, object.get_devices())
// They are the same on every device.
TENURE_ANSWER(
    context, context, atomic_memory_order_capabilities,
    object.get_devices().front().get_info<info::device::atomic_memory_order_capabilities>())
TENURE_ANSWER(
    context, context, atomic_memory_scope_capabilities,
    object.get_devices().front().get_info<info::device::atomic_memory_scope_capabilities>())
TENURE_ANSWER(
    context, context, atomic_fence_order_capabilities,
    object.get_devices().front().get_info<info::device::atomic_fence_order_capabilities>())
TENURE_ANSWER(
    context, context, atomic_fence_scope_capabilities,
    object.get_devices().front().get_info<info::device::atomic_fence_scope_capabilities>())

TENURE_ANSWER(device, kernel_device_specific, work_group_size, infoOf(object).facts.groupSize)
TENURE_ANSWER(device, kernel_device_specific, preferred_work_group_size_multiple,
              infoOf(object).facts.subGroupSize)
TENURE_ANSWER(device, kernel_device_specific, max_sub_group_size, infoOf(object).facts.subGroupSize)

#undef TENURE_DEVICE
#undef TENURE_ANSWER

} // namespace detail
} // namespace sycl
