// kernel_id, kernel and kernel_bundle.
#pragma once

#include "sycl/tenure/device.h"
#include "sycl/tenure/site.h"
#include "sycl/tenure/specialization.h"

namespace sycl {

enum class bundle_state : std::uint8_t { input, object, executable };

template <bundle_state State> class kernel_bundle;
template <bundle_state State> class device_image;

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

  using Object::get_info;
  template <class Descriptor>
  typename Descriptor::return_type get_info(const device &target) const {
    return detail::query(*this, target, Descriptor());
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
  std::vector<device> get_devices() const noexcept;
  std::vector<kernel_id> get_kernel_ids() const;
  bool has_kernel(const kernel_id &id) const noexcept;
  bool has_kernel(const kernel_id &id, const device &target) const noexcept;
  template <class Name> bool has_kernel() const noexcept {
    return has_kernel(idOf(siteNamed<Name>()));
  }
  template <class Name> bool has_kernel(const device &target) const noexcept {
    return has_kernel(idOf(siteNamed<Name>()), target);
  }

  bool contains_specialization_constants() const noexcept;
  bool native_specialization_constant() const noexcept { return false; }
  template <auto &Id> bool has_specialization_constant() const noexcept {
    return usesConstant(constantKey<Id>);
  }
  template <auto &Id> ValueOf<Id> get_specialization_constant() const {
    unsigned char bytes[sizeof(ValueOf<Id>)];
    return valueAt<Id>(readConstant(constantKey<Id>, bytes, sizeof bytes) ? bytes : nullptr);
  }

protected:
  bool usesConstant(std::uint64_t key) const noexcept;
  /// False if it was not set.
  bool readConstant(std::uint64_t key, void *to, size_t size) const;
  void setConstant(std::uint64_t key, const void *value, size_t size);
  /// Whether they have the same context, devices and images.
  bool equals(const Bundle &other) const noexcept;
  /// The ends of an array of `device_image<state>` that lasts as long as the bundle.
  std::pair<const void *, const void *> images(bundle_state state) const;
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
/// With only the images for which `keep` holds. It is given each as a bundle.
TENURE_API Bundle filtered(const Bundle &bundle, const std::function<bool(const Bundle &)> &keep);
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

template <bundle_state State> class device_image {
public:
  bool has_kernel(const kernel_id &id) const noexcept { return state_.has_kernel(id); }
  bool has_kernel(const kernel_id &id, const device &target) const noexcept {
    return state_.has_kernel(id, target);
  }

  friend bool operator==(const device_image &a, const device_image &b) {
    return a.state_ == b.state_;
  }
  friend bool operator!=(const device_image &a, const device_image &b) { return !(a == b); }

private:
  friend detail::Access;
  explicit device_image(const detail::Bundle &alone) : state_(detail::inState<State>(alone)) {}

  kernel_bundle<State> state_;
};

template <bundle_state State> class kernel_bundle : public detail::Bundle {
public:
  using device_image_iterator = const device_image<State> *;

  device_image_iterator begin() const {
    return static_cast<device_image_iterator>(images(State).first);
  }
  device_image_iterator end() const {
    return static_cast<device_image_iterator>(images(State).second);
  }

  template <auto &Id, bundle_state Own = State, detail::If<Own == bundle_state::input> = 0>
  void set_specialization_constant(const detail::ValueOf<Id> &value) {
    setConstant(detail::constantKey<Id>, static_cast<const void *>(std::addressof(value)),
                sizeof value);
  }

  friend bool operator==(const kernel_bundle &a, const kernel_bundle &b) { return a.equals(b); }
  friend bool operator!=(const kernel_bundle &a, const kernel_bundle &b) { return !(a == b); }

  kernel get_kernel(const kernel_id &id) const { return ext_tenure_get_kernel(id.get_name()); }
  template <class Name> kernel get_kernel() const {
    return get_kernel(detail::idOf(detail::siteNamed<Name>()));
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

template <class Name> kernel_id get_kernel_id() { return detail::idOf(detail::siteNamed<Name>()); }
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
template <bundle_state State, class Selector,
          detail::If<std::is_invocable_v<Selector &, const device_image<State> &>> = 0>
kernel_bundle<State> get_kernel_bundle(const context &in, const std::vector<device> &devices,
                                       Selector selector) {
  return detail::inState<State>(detail::filtered(
      get_kernel_bundle<State>(in, devices), [&](const detail::Bundle &image) -> bool {
        return selector(detail::Access::make<device_image<State>>(image));
      }));
}
template <bundle_state State, class Selector,
          detail::If<std::is_invocable_v<Selector &, const device_image<State> &>> = 0>
kernel_bundle<State> get_kernel_bundle(const context &in, Selector selector) {
  return get_kernel_bundle<State>(in, in.get_devices(), std::move(selector));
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
template <bundle_state State>
bool has_kernel_bundle(const context &in, const std::vector<device> &devices) {
  return !detail::bundleOf(in, devices, nullptr).empty();
}
template <bundle_state State> bool has_kernel_bundle(const context &in) {
  return has_kernel_bundle<State>(in, in.get_devices());
}
template <class Name, bundle_state State>
bool has_kernel_bundle(const context &in, const std::vector<device> &devices) {
  return has_kernel_bundle<State>(in, devices, {get_kernel_id<Name>()});
}
template <class Name, bundle_state State> bool has_kernel_bundle(const context &in) {
  return has_kernel_bundle<State>(in, {get_kernel_id<Name>()});
}

/// Of no bundles, an empty one in the default platform's context.
template <bundle_state State>
kernel_bundle<State> join(const std::vector<kernel_bundle<State>> &bundles) {
  if (bundles.empty())
    return get_kernel_bundle<State>(platform().khr_get_default_context(), std::vector<kernel_id>());
  return detail::inState<State>(detail::joined({bundles.begin(), bundles.end()}));
}

inline kernel_bundle<bundle_state::object> compile(const kernel_bundle<bundle_state::input> &bundle,
                                                   const std::vector<device> &devices,
                                                   const property_list & /*properties*/ = {}) {
  return detail::inState<bundle_state::object>(detail::narrowed(bundle, devices));
}
inline kernel_bundle<bundle_state::object> compile(const kernel_bundle<bundle_state::input> &bundle,
                                                   const property_list &properties = {}) {
  return compile(bundle, bundle.get_devices(), properties);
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
link(const kernel_bundle<bundle_state::object> &bundle, const std::vector<device> &devices,
     const property_list & /*properties*/ = {}) {
  return detail::advanced<bundle_state::executable>(detail::narrowed(bundle, devices));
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
template <sycl::bundle_state State> struct std::hash<sycl::kernel_bundle<State>> {
  size_t operator()(const sycl::kernel_bundle<State> &bundle) const {
    size_t sum = hash<sycl::context>()(bundle.get_context());
    for (const sycl::kernel_id &id : bundle.get_kernel_ids())
      sum += hash<sycl::kernel_id>()(id);
    return sum;
  }
};
template <sycl::bundle_state State> struct std::hash<sycl::device_image<State>> {
  size_t operator()(const sycl::device_image<State> &image) const {
    return hash<sycl::kernel_bundle<State>>()(sycl::detail::Access::state(image));
  }
};
// NOLINTEND(bugprone-std-namespace-modification)
