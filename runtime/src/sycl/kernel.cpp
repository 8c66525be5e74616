// Kernel ids and kernels.
#include "base/text.h"
#include "sycl/state.h"
#include "sycl/tenure/interop.h"
#include "tenure/device_code.h"

#include <atomic>
#include <utility>

namespace sycl {
namespace detail {

namespace {

kernel_id lookUp(const Site &site) {
  const void *fatBinary = site.library->fatBinary;
  if (fatBinary == nullptr)
    raise(errc::kernel_not_supported,
          std::string("kernel ") + site.name + " has no device code: link with tenure-c++");
  try {
    return ext::tenure::get_kernel_id(::tenure::on_device::privateName(site.name, site.unit),
                                      fatBinary);
  } catch (const exception &) {
    return ext::tenure::get_kernel_id(site.name, fatBinary);
  }
}

KernelAttributes attributesOf(const kernel &object, const device &target) {
  const KernelState &state = *Access::state(object);
  if (std::ranges::none_of(state.byDevice,
                           [&](const auto &each) { return each.first == indexOf(target); }))
    raise(errc::invalid, "the kernel was not built for the device");
  return state.needs ? state.needs->on(target) : KernelAttributes();
}

} // namespace

kernel_id idFor(tenure::CallSite site) {
  auto needs = needsOf(site);
  return Access::make<kernel_id>(
      std::make_shared<const KernelName>(std::move(site), std::move(needs)));
}

const kernel_id &resolve(Site &site) {
  // Acquires what the thread that filled the site released: the id that it points to.
  const std::atomic_ref resolved(site.resolved);
  void *known = resolved.load(std::memory_order_acquire);
  if (known != nullptr)
    return *static_cast<const kernel_id *>(known);
  auto found = std::make_unique<kernel_id>(lookUp(site));
  if (!resolved.compare_exchange_strong(known, found.get(), std::memory_order_acq_rel))
    return *static_cast<const kernel_id *>(known);
  site.next = std::atomic_ref(site.library->resolved).exchange(&site, std::memory_order_relaxed);
  return *found.release();
}

// No thread may be in a library that unloads, so nothing is being added to its list.
void releaseSites(Library &library) noexcept {
  for (Site *site = std::exchange(library.resolved, nullptr); site != nullptr; site = site->next)
    delete static_cast<kernel_id *>(std::exchange(site->resolved, nullptr));
}

kernel_id idOf(Site &site) { return resolve(site); }

const tenure::Kernel &KernelState::on(const device &target) const {
  for (const auto &[index, built] : byDevice)
    if (index == indexOf(target))
      return built;
  raise(errc::kernel_not_supported,
        "kernel " + byDevice.front().second.id().name() + " was not built for the device");
}

size_t largestGroupOf(const kernel &object, const device &target) {
  checkMember(object.get_context(), target);
  return guarded([&] { return Access::state(object)->on(target).largestGroup(); });
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define TENURE_OF_KERNEL(descriptor)                                                               \
  info::kernel_device_specific::descriptor::return_type query(                                     \
      const kernel &object, const device &target, info::kernel_device_specific::descriptor)
// NOLINTEND(bugprone-macro-parentheses)

TENURE_OF_KERNEL(work_group_size) {
  const KernelAttributes wanted = attributesOf(object, target);
  const auto [x, y, z] = wanted.groupSize;
  return wanted.dimensions != 0 ? x * y * z : largestGroupOf(object, target);
}

TENURE_OF_KERNEL(compile_work_group_size) {
  const KernelAttributes wanted = attributesOf(object, target);
  range<3> size = range<3>() + (wanted.dimensions != 0 ? 1 : 0);
  for (size_t d = 0; d < wanted.dimensions; ++d)
    size[static_cast<int>(d)] = wanted.groupSize[wanted.dimensions - 1 - d];
  return size;
}

TENURE_OF_KERNEL(compile_sub_group_size) { return attributesOf(object, target).subGroupSize; }

TENURE_OF_KERNEL(max_sub_group_size) {
  const std::uint32_t wanted = attributesOf(object, target).subGroupSize;
  return wanted != 0 ? wanted : infoOf(target).facts.subGroupSize;
}

TENURE_OF_KERNEL(preferred_work_group_size_multiple) {
  using namespace info::kernel_device_specific;
  return std::min<size_t>(object.get_info<max_sub_group_size>(target),
                          object.get_info<work_group_size>(target));
}

TENURE_OF_KERNEL(max_num_sub_groups) {
  using namespace info::kernel_device_specific;
  return static_cast<std::uint32_t>(((object.get_info<work_group_size>(target) - 1) /
                                     object.get_info<max_sub_group_size>(target)) +
                                    1);
}

// No attribute gives the first, and liboffload does not tell the second.
TENURE_OF_KERNEL(compile_num_sub_groups) { return attributesOf(object, target), 0; }
TENURE_OF_KERNEL(private_mem_size) { return attributesOf(object, target), 0; }
#undef TENURE_OF_KERNEL

range<3> query(const kernel & /*object*/, const device & /*target*/,
               info::kernel_device_specific::global_work_size /*descriptor*/) {
  raise(errc::invalid, "only a built-in kernel has a global_work_size");
}

std::uint32_t query(const kernel & /*object*/, info::kernel::num_args /*descriptor*/) {
  raise(errc::invalid, "liboffload does not tell how many arguments a kernel has");
}

std::string query(const kernel &object, info::kernel::attributes /*descriptor*/) {
  const KernelAttributes wanted =
      attributesOf(object, Access::make<device>(Access::state(object)->byDevice.front().first));
  std::string text;
  for (size_t axis = wanted.dimensions; axis-- != 0;)
    text += tenure::concat(text.empty() ? "reqd_work_group_size(" : "", wanted.groupSize[axis],
                           axis != 0 ? "," : ")");
  if (wanted.subGroupSize != 0)
    text +=
        tenure::concat(text.empty() ? "" : " ", "reqd_sub_group_size(", wanted.subGroupSize, ")");
  return text;
}

ext::tenure::native_kernel nativeOf(const kernel &object) {
  const tenure::Kernel &first = Access::state(object)->byDevice.front().second;
  return {first.id().name(), first.nativeProgram().address, first.nativeSymbol().address, {}};
}

} // namespace detail

using detail::Access;
using detail::guarded;

const char *kernel_id::get_name() const noexcept { return state_->site.kernel.name().c_str(); }
detail::Identity kernel_id::identity() const {
  return {reinterpret_cast<std::uintptr_t>(&state_->site.kernel.name())};
}

context kernel::get_context() const { return state_->in; }

kernel_bundle<bundle_state::executable> kernel::get_kernel_bundle() const {
  if (!state_->bundle)
    detail::raise(errc::invalid, "a kernel that was made from native handles has no bundle");
  return detail::inState<bundle_state::executable>(*state_->bundle);
}

detail::Identity kernel::identity() const {
  return {reinterpret_cast<std::uintptr_t>(state_->byDevice.front().second.nativeSymbol().address)};
}

std::vector<kernel_id> get_kernel_ids() {
  std::vector<kernel_id> ids;
  for (tenure::KernelId &id : guarded([] { return tenure::Runtime::current().kernelIds(); }))
    ids.push_back(detail::idFor({std::move(id), tenure::LibraryId::Any, {}}));
  return ids;
}

namespace ext::tenure {

kernel_id get_kernel_id(const std::string &name, const void *fatBinary) {
  return guarded([&] {
    const ::tenure::Runtime &runtime = ::tenure::Runtime::current();
    const auto library =
        fatBinary != nullptr ? runtime.library(fatBinary) : ::tenure::LibraryId::Any;
    if (!library)
      detail::raise(errc::kernel_not_supported,
                    "the library of kernel " + name + " is not registered");
    return detail::idFor({runtime.kernelId(name), *library, {}});
  });
}

kernel make_kernel(native_kernel native, const context &in, const device &target) {
  // Everything that can fail comes before the program changes hands.
  const auto state = std::make_shared<detail::KernelState>(in);
  state->byDevice.reserve(1);
  state->byDevice.emplace_back(detail::indexOf(target), guarded([&] {
                                 return detail::coreOf(in).adopt({std::move(native.name),
                                                                  {native.program},
                                                                  {native.symbol},
                                                                  std::move(native.give_back)},
                                                                 detail::indexOf(target));
                               }));
  return Access::make<kernel>(state);
}

} // namespace ext::tenure
} // namespace sycl
