// Kernel ids, kernels and bundles. A SYCL bundle is a list of the core's, which are each of one
// image for one device.
#include "sycl/state.h"
#include "sycl/tenure/interop.h"
#include "tenure/device_code.h"

#include <atomic>
#include <set>
#include <utility>
#include <variant>

namespace sycl {
namespace detail {

struct BundleState {
  struct Part {
    device target;
    std::variant<tenure::ObjectBundle, tenure::ExecutableBundle> code;
    std::vector<tenure::KernelId> ids;
    tenure::LibraryId library;
  };

  context in;
  std::vector<device> devices;
  std::vector<Part> parts;
};

namespace {

using Part = BundleState::Part;

kernel_id idFor(tenure::CallSite site) {
  return Access::make<kernel_id>(std::make_shared<const KernelName>(std::move(site)));
}

const tenure::CallSite &siteOf(const kernel_id &id) { return Access::state(id)->site; }

template <class Code>
Part partOf(const device &target, Code code, tenure::LibraryId library = tenure::LibraryId::Any) {
  std::vector<tenure::KernelId> ids = code.kernelIds();
  return {target, std::move(code), std::move(ids), library};
}

Bundle bundleFrom(BundleState state) {
  return Access::make<Bundle>(std::make_shared<const BundleState>(std::move(state)));
}

/// The same context and devices, and no parts yet.
BundleState like(const Bundle &bundle) { return {bundle.get_context(), bundle.get_devices(), {}}; }

BundleState emptyBundle(const context &in, const std::vector<device> &devices) {
  if (devices.empty())
    raise(errc::invalid, "a kernel bundle needs a device");
  BundleState state{in, {}, {}};
  for (const device &target : devices) {
    checkMember(in, target);
    if (std::ranges::count(state.devices, target) == 0)
      state.devices.push_back(target);
  }
  return state;
}

/// A linked program has ids of its own, so a kernel is known by its name.
bool holds(const Part &part, const std::string &name) {
  return std::ranges::count(part.ids, name, &tenure::KernelId::name) != 0;
}

/// Nothing if no image of the kernel suits the device.
std::optional<tenure::ObjectBundle> imageFor(const context &in, const kernel_id &id,
                                             const device &target) {
  try {
    return coreOf(in).bundle(siteOf(id), indexOf(target));
  } catch (const tenure::Error &error) {
    if (error.code() != tenure::Errc::NotFound)
      translate(error);
    return std::nullopt;
  }
}

Bundle link(const Bundle &bundle, bool all) {
  BundleState state = like(bundle);
  guarded([&] {
    for (const device &target : state.devices) {
      std::vector<tenure::ObjectBundle> together;
      for (const Part &part : Access::state(bundle)->parts) {
        const auto &object = std::get<tenure::ObjectBundle>(part.code);
        if (part.target == target && (all || object.linkable()))
          together.push_back(object);
        else if (part.target == target)
          state.parts.push_back(partOf(target, object.build(), part.library));
      }
      if (!together.empty())
        state.parts.push_back(partOf(target, tenure::ObjectBundle::link(together)));
    }
  });
  return bundleFrom(std::move(state));
}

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

} // namespace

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

Bundle bundleOf(const context &in, const std::vector<device> &devices,
                const std::vector<kernel_id> *ids) {
  BundleState state = emptyBundle(in, devices);
  std::set<std::tuple<size_t, const std::string *, tenure::LibraryId>> covered;
  for (const kernel_id &id : ids != nullptr ? *ids : get_kernel_ids()) {
    const tenure::CallSite &site = siteOf(id);
    bool suits = false;
    for (const device &target : state.devices) {
      if (covered.contains({indexOf(target), &site.kernel.name(), site.library})) {
        suits = true;
      } else if (std::optional<tenure::ObjectBundle> image = imageFor(in, id, target)) {
        suits = true;
        for (const tenure::KernelId &each :
             state.parts.emplace_back(partOf(target, std::move(*image), site.library)).ids)
          covered.emplace(indexOf(target), &each.name(), site.library);
      }
    }
    if (!suits && ids != nullptr)
      raise(errc::invalid,
            "no registered image of kernel " + site.kernel.name() + " suits the devices");
  }
  return bundleFrom(std::move(state));
}

bool hasBundle(const context &in, const std::vector<device> &devices,
               const std::vector<kernel_id> &ids) {
  const BundleState state = emptyBundle(in, devices);
  return !ids.empty() && std::ranges::all_of(ids, [&](const kernel_id &id) {
    return std::ranges::any_of(
        state.devices, [&](const device &target) { return imageFor(in, id, target).has_value(); });
  });
}

std::vector<device> commonDevices(const std::vector<Bundle> &bundles) {
  std::vector<device> common = bundles.empty() ? std::vector<device>() : bundles[0].get_devices();
  for (const Bundle &bundle : bundles)
    std::erase_if(common, [&](const device &target) {
      return std::ranges::count(Access::state(bundle)->devices, target) == 0;
    });
  return common;
}

Bundle joined(const std::vector<Bundle> &bundles) {
  if (bundles.empty())
    raise(errc::invalid, "there are no kernel bundles");
  BundleState state = like(bundles.front());
  for (const Bundle &bundle : bundles) {
    const BundleState &next = *Access::state(bundle);
    if (next.in != state.in || !std::ranges::is_permutation(next.devices, state.devices))
      raise(errc::invalid, "the kernel bundles are of different contexts or devices");
    state.parts.insert(state.parts.end(), next.parts.begin(), next.parts.end());
  }
  return bundleFrom(std::move(state));
}

Bundle narrowed(const Bundle &bundle, const std::vector<device> &devices) {
  BundleState state = emptyBundle(bundle.get_context(), devices);
  for (const device &target : state.devices)
    if (std::ranges::count(Access::state(bundle)->devices, target) == 0)
      raise(errc::invalid, "the device is not one of the kernel bundle's");
  for (const Part &part : Access::state(bundle)->parts)
    if (std::ranges::count(state.devices, part.target) != 0)
      state.parts.push_back(part);
  return bundleFrom(std::move(state));
}

Bundle built(const Bundle &bundle) {
  BundleState state = like(bundle);
  for (const Part &part : Access::state(bundle)->parts)
    state.parts.push_back(partOf(
        part.target, guarded([&] { return std::get<tenure::ObjectBundle>(part.code).build(); }),
        part.library));
  return bundleFrom(std::move(state));
}

Bundle linked(const Bundle &bundle) { return link(bundle, /*all=*/false); }

bool Bundle::empty() const noexcept { return state_->parts.empty(); }
context Bundle::get_context() const noexcept { return state_->in; }
std::vector<device> Bundle::get_devices() const { return state_->devices; }

std::vector<kernel_id> Bundle::get_kernel_ids() const {
  std::vector<kernel_id> ids;
  std::set<std::string_view> names;
  for (const Part &part : state_->parts)
    for (const tenure::KernelId &id : part.ids)
      if (names.insert(id.name()).second)
        ids.push_back(idFor({id, part.library, {}}));
  return ids;
}

bool Bundle::has_kernel(const kernel_id &id) const noexcept {
  return std::ranges::any_of(state_->devices,
                             [&](const device &target) { return has_kernel(id, target); });
}

bool Bundle::has_kernel(const kernel_id &id, const device &target) const noexcept {
  return std::ranges::any_of(state_->parts, [&](const Part &part) {
    return part.target == target && holds(part, siteOf(id).kernel.name());
  });
}

kernel Bundle::kernelNamed(const std::string &name) const { return kernelIn(*this, name); }

kernel kernelIn(const Bundle &bundle, const std::string &name) {
  KernelState state{bundle.get_context(), {}, bundle};
  for (const std::string &symbol : {name, tenure::kernelSymbol(name)})
    for (const Part &part : Access::state(bundle)->parts)
      if (holds(part, symbol))
        state.byDevice.emplace_back(
            indexOf(part.target),
            guarded([&] { return std::get<tenure::ExecutableBundle>(part.code).kernel(symbol); }));
  if (state.byDevice.empty())
    raise(errc::invalid, "kernel " + name + " is not in the bundle");
  return Access::make<kernel>(std::make_shared<const KernelState>(std::move(state)));
}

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

bool is_compatible(const std::vector<kernel_id> &ids, const device &target) {
  const context in = target.get_platform().khr_get_default_context();
  return std::ranges::all_of(
      ids, [&](const kernel_id &id) { return detail::imageFor(in, id, target).has_value(); });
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

kernel_bundle<bundle_state::object> compile_source(const context &in,
                                                   const std::vector<device> &devices,
                                                   const std::string &text,
                                                   const std::vector<std::string> &options) {
  detail::BundleState state = detail::emptyBundle(in, devices);
  for (const device &target : state.devices)
    state.parts.push_back(detail::partOf(target, guarded([&] {
                                           return detail::coreOf(in).compile(
                                               {text, options}, detail::indexOf(target));
                                         })));
  return detail::inState<bundle_state::object>(detail::bundleFrom(std::move(state)));
}

kernel_bundle<bundle_state::executable>
link_together(const std::vector<kernel_bundle<bundle_state::object>> &bundles) {
  return detail::inState<bundle_state::executable>(detail::link(join(bundles), /*all=*/true));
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
