#pragma once

#include "sycl/tenure/access.h"
#include "sycl/tenure/exception.h"

#include <mutex>

namespace sycl {

namespace detail {
template <unsigned Bit> struct Property {
  static constexpr unsigned bit = 1U << Bit;
};

/// What the properties of one list hold.
struct PropertyValues {
  std::mutex *mutex = nullptr;
  std::shared_ptr<const context> bound;
};
} // namespace detail

namespace property::queue {
struct in_order : detail::Property<0> {};
struct enable_profiling : detail::Property<1> {};
} // namespace property::queue

namespace property::reduction {
struct initialize_to_identity : detail::Property<2> {};
} // namespace property::reduction

namespace property {
struct no_init : detail::Property<8> {};
} // namespace property
inline constexpr property::no_init no_init;

namespace property::buffer {
struct use_host_ptr : detail::Property<9> {};

class use_mutex : public detail::Property<10> {
public:
  use_mutex(std::mutex &mutex) : mutex_(&mutex) {}
  std::mutex *get_mutex_ptr() const { return mutex_; }

private:
  std::mutex *mutex_;
};

class TENURE_API context_bound : public detail::Property<11> {
public:
  context_bound(const context &bound);
  context get_context() const;

private:
  friend detail::Access;
  std::shared_ptr<const context> state_;
};
} // namespace property::buffer

template <class T, class = void> struct is_property : std::false_type {};
template <class T> struct is_property<T, std::void_t<decltype(T::bit)>> : std::true_type {};
template <class T> inline constexpr bool is_property_v = is_property<T>::value;

class queue;

namespace detail {
template <class T, class... Among>
inline constexpr bool isOneOf = (std::is_same_v<T, Among> || ...);

/// The bits of the properties that a class takes.
template <class Object> inline constexpr unsigned propertiesOf = 0;
template <>
inline constexpr unsigned propertiesOf<queue> =
    0xFFU & ~property::reduction::initialize_to_identity::bit;
template <class T, int Dimensions, class Allocator>
inline constexpr unsigned propertiesOf<buffer<T, Dimensions, Allocator>> =
    property::buffer::use_host_ptr::bit | property::buffer::use_mutex::bit |
    property::buffer::context_bound::bit;
template <class T, int Dimensions, access_mode Mode, target Target, access::placeholder Unused>
inline constexpr unsigned propertiesOf<accessor<T, Dimensions, Mode, Target, Unused>> =
    property::no_init::bit;
template <class T, int Dimensions, access_mode Mode>
inline constexpr unsigned propertiesOf<host_accessor<T, Dimensions, Mode>> = property::no_init::bit;
} // namespace detail

template <class Property, class Object, class = void> struct is_property_of : std::false_type {};
template <class Property, class Object>
struct is_property_of<Property, Object,
                      std::enable_if_t<(Property::bit & detail::propertiesOf<Object>) != 0>>
    : std::true_type {};
template <class Property, class Object>
inline constexpr bool is_property_of_v = is_property_of<Property, Object>::value;

/// Binaries have its size of four bytes compiled in. So the low bits say which properties it has,
/// and the rest number the entry of a table in the runtime that holds their values, if any has one.
class TENURE_API property_list {
  using UseMutex = property::buffer::use_mutex;
  using ContextBound = property::buffer::context_bound;
  static constexpr unsigned withValues = UseMutex::bit | ContextBound::bit;

public:
  template <class... Properties, detail::If<(is_property_v<Properties> && ...)> = 0>
  // NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is the specification's.
  property_list(Properties... properties) : bits_((Properties::bit | ... | 0U)) {
    if constexpr ((detail::isOneOf<Properties, UseMutex, ContextBound> || ...)) {
      detail::PropertyValues given;
      (note(given, properties), ...);
      keep(std::move(given));
    }
  }
  property_list(const property_list &other) noexcept : bits_(other.bits_) {
    if ((bits_ & withValues) != 0)
      retain();
  }
  property_list &operator=(property_list other) noexcept {
    std::swap(bits_, other.bits_);
    return *this;
  }
  ~property_list() {
    if ((bits_ & withValues) != 0)
      release();
  }

  template <class Property> bool has_property() const noexcept {
    return (bits_ & Property::bit) != 0;
  }

  template <class Property> Property get_property() const {
    if (!has_property<Property>())
      detail::raise(errc::invalid, "the object was not given that property");
    if constexpr (std::is_same_v<Property, UseMutex>)
      return *values().mutex;
    else if constexpr (std::is_same_v<Property, ContextBound>)
      return *values().bound;
    else
      return {};
  }

private:
  template <class Property> static void note(detail::PropertyValues &to, const Property &property) {
    if constexpr (std::is_same_v<Property, UseMutex>)
      to.mutex = property.get_mutex_ptr();
    else if constexpr (std::is_same_v<Property, ContextBound>)
      to.bound = detail::Access::state(property);
  }

  void keep(detail::PropertyValues given);
  const detail::PropertyValues &values() const noexcept;
  void retain() const noexcept;
  void release() const noexcept;

  unsigned bits_;
};

} // namespace sycl
