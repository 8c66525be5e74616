// Platforms, devices, selectors and contexts.
#pragma once

#include "sycl/tenure/info.h"
#include "sycl/tenure/property.h"

#include <algorithm>

namespace sycl {

namespace ext::oneapi {
enum class peer_access : std::uint8_t { access_supported, atomics_supported };
} // namespace ext::oneapi

namespace detail {

template <class Selector>
using IfSelector = If<std::is_invocable_r_v<int, const Selector &, const device &>>;

/// The members of a class that takes no property.
struct NoProperties {
  template <class Property> bool has_property() const noexcept { return false; }
  template <class Property> Property get_property() const {
    raise(errc::invalid, "the object was not given that property");
  }
};

struct ContextState;

} // namespace detail

class TENURE_API device : public detail::Object<device> {
public:
  device();
  template <class Selector, detail::IfSelector<Selector> = 0>
  explicit device(const Selector &selector) : device(best(std::cref(selector))) {}

  bool is_cpu() const { return has(aspect::cpu); }
  bool is_gpu() const { return has(aspect::gpu); }
  bool is_accelerator() const { return has(aspect::accelerator); }
  bool has(aspect wanted) const;
  bool has_extension(const std::string & /*name*/) const { return false; }
  platform get_platform() const;

  template <info::partition_property How,
            detail::If<How == info::partition_property::partition_equally> = 0>
  std::vector<device> create_sub_devices(size_t /*count*/) const {
    refusePartition();
  }
  template <info::partition_property How,
            detail::If<How == info::partition_property::partition_by_counts> = 0>
  std::vector<device> create_sub_devices(const std::vector<size_t> & /*counts*/) const {
    refusePartition();
  }
  template <info::partition_property How,
            detail::If<How == info::partition_property::partition_by_affinity_domain> = 0>
  std::vector<device> create_sub_devices(info::partition_affinity_domain /*domain*/) const {
    refusePartition();
  }

  /// liboffload has no call that lets one device reach another's memory.
  bool ext_oneapi_can_access_peer(const device & /*peer*/,
                                  ext::oneapi::peer_access /*kind*/ = {}) const {
    return false;
  }
  void ext_oneapi_enable_peer_access(const device & /*peer*/) const {
    detail::raise(errc::invalid, "the device cannot reach its peer's memory");
  }
  void ext_oneapi_disable_peer_access(const device & /*peer*/) const {
    detail::raise(errc::invalid, "access to the peer was not enabled");
  }

  static std::vector<device> get_devices(info::device_type type = info::device_type::all);

private:
  friend detail::Access;
  explicit device(size_t index) : state_(index) {}
  static device best(const std::function<int(const device &)> &score);
  [[noreturn]] static void refusePartition() {
    detail::raise(errc::feature_not_supported, "the device cannot be partitioned");
  }
  detail::Identity identity() const { return {state_}; }

  /// The position in `tenure::Runtime::devices()`.
  size_t state_;
};

class TENURE_API platform : public detail::Object<platform> {
public:
  platform() : platform(device().get_platform()) {}
  template <class Selector, detail::IfSelector<Selector> = 0>
  explicit platform(const Selector &selector) : platform(device(selector).get_platform()) {}

  std::vector<device> get_devices(info::device_type type = info::device_type::all) const;
  bool has(aspect wanted) const {
    const std::vector<device> all = get_devices();
    // NOLINTNEXTLINE(modernize-use-ranges): the header is also C++17.
    return std::all_of(all.begin(), all.end(), [=](const device &one) { return one.has(wanted); });
  }
  bool has_extension(const std::string &name) const { return state_.has_extension(name); }
  /// The context of the queues that are given none.
  context khr_get_default_context() const;

  static std::vector<platform> get_platforms();

private:
  friend detail::Access;
  explicit platform(device first) : state_(first) {}
  detail::Identity identity() const { return detail::Access::identity(state_); }

  device state_;
};

inline int default_selector_v(const device & /*candidate*/) { return 1; }
inline int gpu_selector_v(const device &candidate) { return candidate.is_gpu() ? 1 : -1; }
inline int cpu_selector_v(const device &candidate) { return candidate.is_cpu() ? 1 : -1; }
inline int accelerator_selector_v(const device &candidate) {
  return candidate.is_accelerator() ? 1 : -1;
}

/// The selectors of SYCL 1.2.1.
class device_selector {
public:
  virtual ~device_selector() = default;
  virtual int operator()(const device &candidate) const = 0;
  device select_device() const { return device(*this); }
};

namespace detail {
template <int (*Score)(const device &)> struct Selector : device_selector {
  int operator()(const device &candidate) const override { return Score(candidate); }
};
} // namespace detail

using default_selector = detail::Selector<default_selector_v>;
using gpu_selector = detail::Selector<gpu_selector_v>;
using cpu_selector = detail::Selector<cpu_selector_v>;
using accelerator_selector = detail::Selector<accelerator_selector_v>;

inline auto aspect_selector(const std::vector<aspect> &wanted,
                            const std::vector<aspect> &denied = {}) {
  return [wanted, denied](const device &candidate) {
    bool suits = true;
    for (const aspect each : wanted)
      suits = suits && candidate.has(each);
    for (const aspect each : denied)
      suits = suits && !candidate.has(each);
    return suits ? 1 : -1;
  };
}

template <class... More, detail::If<(std::is_same_v<More, aspect> && ...)> = 0>
auto aspect_selector(aspect first, More... more) {
  return aspect_selector(std::vector{first, more...});
}

template <aspect... Wanted> auto aspect_selector() {
  return aspect_selector(std::vector<aspect>{Wanted...});
}

class TENURE_API context : public detail::Object<context>, public detail::NoProperties {
public:
  context(const std::vector<device> &devices, async_handler handler,
          const property_list &properties = {});
  explicit context(const std::vector<device> &devices, const property_list &properties = {})
      : context(devices, {}, properties) {}
  context(const device &only, async_handler handler, const property_list &properties = {})
      : context(std::vector{only}, std::move(handler), properties) {}
  explicit context(const device &only, const property_list &properties = {})
      : context(only, {}, properties) {}
  context(const platform &all, async_handler handler, const property_list &properties = {})
      : context(all.get_devices(), std::move(handler), properties) {}
  explicit context(const platform &all, const property_list &properties = {})
      : context(all, {}, properties) {}
  explicit context(async_handler handler, const property_list &properties = {})
      : context(device(), std::move(handler), properties) {}
  explicit context(const property_list &properties = {}) : context(device(), properties) {}

  platform get_platform() const { return get_devices().front().get_platform(); }
  std::vector<device> get_devices() const;

private:
  friend detail::Access;
  explicit context(std::shared_ptr<const detail::ContextState> state) : state_(std::move(state)) {}
  detail::Identity identity() const;

  std::shared_ptr<const detail::ContextState> state_;
};

} // namespace sycl

template <> struct std::hash<sycl::device> : sycl::detail::Hash<sycl::device> {};
template <> struct std::hash<sycl::platform> : sycl::detail::Hash<sycl::platform> {};
template <> struct std::hash<sycl::context> : sycl::detail::Hash<sycl::context> {};
