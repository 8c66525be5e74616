// kernel_id, kernel and kernel_bundle.
#pragma once

#include "sycl/tenure/device.h"
#include "sycl/tenure/site.h"

namespace sycl {

enum class bundle_state : std::uint8_t { input, object, executable };

template <bundle_state State> class kernel_bundle;

namespace detail {
struct KernelName;
struct KernelState;
struct BundleState;
TENURE_API size_t largestGroupOf(const kernel &object, const device &target);
} // namespace detail

class TENURE_API kernel_id : public detail::Object<kernel_id> {
public:
  const char *get_name() const noexcept;

private:
  friend detail::Access;
  explicit kernel_id(std::shared_ptr<const detail::KernelName> state) : state_(std::move(state)) {}
  detail::Identity identity() const;

  std::shared_ptr<const detail::KernelName> state_;
};

class TENURE_API kernel : public detail::Object<kernel> {
public:
  context get_context() const;
  /// Not for a kernel that was made from native handles.
  kernel_bundle<bundle_state::executable> get_kernel_bundle() const;

  template <class Descriptor>
  typename Descriptor::return_type get_info(const device &target) const {
    if constexpr (std::is_same_v<Descriptor, info::kernel_device_specific::work_group_size>)
      return detail::largestGroupOf(*this, target);
    else
      return detail::query(target, Descriptor());
  }

private:
  friend detail::Access;
  explicit kernel(std::shared_ptr<const detail::KernelState> state) : state_(std::move(state)) {}
  detail::Identity identity() const;

  std::shared_ptr<const detail::KernelState> state_;
};

namespace detail {

TENURE_API kernel_id idOf(Site &site);

/// A `kernel_bundle` in any state. Input and object code are the same thing here.
class TENURE_API Bundle : public Object<Bundle> {
public:
  bool empty() const noexcept;
  context get_context() const noexcept;
  std::vector<device> get_devices() const;
  std::vector<kernel_id> get_kernel_ids() const;
  bool has_kernel(const kernel_id &id) const noexcept;
  bool has_kernel(const kernel_id &id, const device &target) const noexcept;
  template <class Name> bool has_kernel() const { return has_kernel(idOf(siteOf<Name>())); }
  template <class Name> bool has_kernel(const device &target) const {
    return has_kernel(idOf(siteOf<Name>()), target);
  }
  static constexpr bool contains_specialization_constants() noexcept { return false; }

protected:
  kernel kernelNamed(const std::string &name) const;

private:
  friend Access;
  explicit Bundle(std::shared_ptr<const BundleState> state) : state_(std::move(state)) {}
  Identity identity() const { return {reinterpret_cast<std::uintptr_t>(state_.get())}; }

  std::shared_ptr<const BundleState> state_;
};

/// With no `ids`, of every kernel that suits one of the devices.
TENURE_API Bundle bundleOf(const context &in, const std::vector<device> &devices,
                           const std::vector<kernel_id> *ids);
/// Whether each kernel suits one of the devices.
TENURE_API bool hasBundle(const context &in, const std::vector<device> &devices,
                          const std::vector<kernel_id> &ids);
/// Those that every bundle has.
TENURE_API std::vector<device> commonDevices(const std::vector<Bundle> &bundles);
TENURE_API Bundle joined(const std::vector<Bundle> &bundles);
TENURE_API Bundle narrowed(const Bundle &bundle, const std::vector<device> &devices);
/// Builds each image alone, with what it imports from the registered libraries.
TENURE_API Bundle built(const Bundle &bundle);
/// Links the object files among the images into one program, and builds the others alone.
TENURE_API Bundle linked(const Bundle &bundle);

template <bundle_state State> kernel_bundle<State> inState(const Bundle &bundle) {
  return Access::make<kernel_bundle<State>>(bundle);
}

template <bundle_state State> kernel_bundle<State> advanced(const Bundle &bundle) {
  return inState<State>(State == bundle_state::executable ? built(bundle) : bundle);
}

} // namespace detail

template <bundle_state State> class kernel_bundle : public detail::Bundle {
public:
  kernel get_kernel(const kernel_id &id) const { return ext_tenure_get_kernel(id.get_name()); }
  template <class Name> kernel get_kernel() const {
    return get_kernel(detail::idOf(detail::siteOf<Name>()));
  }

  /// By its symbol, or by the name that it has in source text.
  kernel ext_tenure_get_kernel(const std::string &name) const {
    static_assert(State == bundle_state::executable, "only an executable bundle has kernels");
    return kernelNamed(name);
  }

private:
  friend detail::Access;
  explicit kernel_bundle(const Bundle &bundle) : Bundle(bundle) {}
};

template <class Name> kernel_id get_kernel_id() { return detail::idOf(detail::siteOf<Name>()); }
TENURE_API std::vector<kernel_id> get_kernel_ids();

TENURE_API bool is_compatible(const std::vector<kernel_id> &ids, const device &target);
template <class Name> bool is_compatible(const device &target) {
  return is_compatible({get_kernel_id<Name>()}, target);
}

template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &in, const std::vector<device> &devices,
                                       const std::vector<kernel_id> &ids) {
  return detail::advanced<State>(detail::bundleOf(in, devices, &ids));
}
template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &in, const std::vector<device> &devices) {
  return detail::advanced<State>(detail::bundleOf(in, devices, nullptr));
}
template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &in, const std::vector<kernel_id> &ids) {
  return get_kernel_bundle<State>(in, in.get_devices(), ids);
}
template <bundle_state State> kernel_bundle<State> get_kernel_bundle(const context &in) {
  return get_kernel_bundle<State>(in, in.get_devices());
}
template <class Name, bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &in, const std::vector<device> &devices) {
  return get_kernel_bundle<State>(in, devices, {get_kernel_id<Name>()});
}
template <class Name, bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &in) {
  return get_kernel_bundle<Name, State>(in, in.get_devices());
}

template <bundle_state State>
bool has_kernel_bundle(const context &in, const std::vector<device> &devices,
                       const std::vector<kernel_id> &ids) {
  return detail::hasBundle(in, devices, ids);
}
template <bundle_state State>
bool has_kernel_bundle(const context &in, const std::vector<kernel_id> &ids) {
  return has_kernel_bundle<State>(in, in.get_devices(), ids);
}
template <bundle_state State> bool has_kernel_bundle(const context &in) {
  return !detail::bundleOf(in, in.get_devices(), nullptr).empty();
}
template <class Name, bundle_state State> bool has_kernel_bundle(const context &in) {
  return has_kernel_bundle<State>(in, {get_kernel_id<Name>()});
}

template <bundle_state State>
kernel_bundle<State> join(const std::vector<kernel_bundle<State>> &bundles) {
  return detail::inState<State>(detail::joined({bundles.begin(), bundles.end()}));
}

inline kernel_bundle<bundle_state::object> compile(const kernel_bundle<bundle_state::input> &bundle,
                                                   const std::vector<device> &devices,
                                                   const property_list & /*properties*/ = {}) {
  return detail::inState<bundle_state::object>(detail::narrowed(bundle, devices));
}
inline kernel_bundle<bundle_state::object> compile(const kernel_bundle<bundle_state::input> &bundle,
                                                   const property_list & /*properties*/ = {}) {
  return detail::inState<bundle_state::object>(bundle);
}

inline kernel_bundle<bundle_state::executable>
build(const kernel_bundle<bundle_state::input> &bundle, const std::vector<device> &devices,
      const property_list & /*properties*/ = {}) {
  return detail::advanced<bundle_state::executable>(detail::narrowed(bundle, devices));
}
inline kernel_bundle<bundle_state::executable>
build(const kernel_bundle<bundle_state::input> &bundle, const property_list & /*properties*/ = {}) {
  return detail::advanced<bundle_state::executable>(bundle);
}

inline kernel_bundle<bundle_state::executable>
link(const std::vector<kernel_bundle<bundle_state::object>> &bundles,
     const std::vector<device> &devices, const property_list & /*properties*/ = {}) {
  std::vector<detail::Bundle> parts(bundles.begin(), bundles.end());
  for (detail::Bundle &part : parts)
    part = detail::narrowed(part, devices);
  return detail::inState<bundle_state::executable>(detail::linked(detail::joined(parts)));
}
inline kernel_bundle<bundle_state::executable>
link(const std::vector<kernel_bundle<bundle_state::object>> &bundles,
     const property_list &properties = {}) {
  return link(bundles, detail::commonDevices({bundles.begin(), bundles.end()}), properties);
}
inline kernel_bundle<bundle_state::executable>
link(const kernel_bundle<bundle_state::object> &bundle, const property_list & /*properties*/ = {}) {
  return detail::advanced<bundle_state::executable>(bundle);
}

namespace ext::tenure {

/// The kernel with the symbol `name`: that of the library registered at `fatBinary`, or else the
/// oldest that suits the device.
TENURE_API kernel_id get_kernel_id(const std::string &name, const void *fatBinary = nullptr);

/// Compiles device code, as `tenure::Source` describes it. `sycl::link` makes it executable.
TENURE_API kernel_bundle<bundle_state::object>
compile_source(const context &in, const std::vector<device> &devices, const std::string &text,
               const std::vector<std::string> &options = {});

/// As `sycl::link`, but every image must be an object file, and all become one program.
TENURE_API kernel_bundle<bundle_state::executable>
link_together(const std::vector<kernel_bundle<bundle_state::object>> &bundles);

} // namespace ext::tenure
} // namespace sycl

template <> struct std::hash<sycl::kernel_id> : sycl::detail::Hash<sycl::kernel_id> {};
template <> struct std::hash<sycl::kernel> : sycl::detail::Hash<sycl::kernel> {};
// NOLINTBEGIN(bugprone-std-namespace-modification): it is for a type of our own.
template <sycl::bundle_state State>
struct std::hash<sycl::kernel_bundle<State>> : sycl::detail::Hash<sycl::detail::Bundle> {};
// NOLINTEND(bugprone-std-namespace-modification)
