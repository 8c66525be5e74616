// Which types a kernel may capture.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

namespace sycl {

template <class T> struct is_device_copyable;
template <class T> inline constexpr bool is_device_copyable_v = is_device_copyable<T>::value;

namespace detail {

template <class T> constexpr bool isLambda() {
  constexpr std::string_view name = __PRETTY_FUNCTION__;
  return name.find("[T = (lambda at ") != std::string_view::npos;
}

template <class... T> using AllCopyable = std::conjunction<is_device_copyable<T>...>;

/// What the specification makes device copyable with no help from the user.
template <class T> struct Copyable : std::is_trivially_copyable<T> {};
template <class T> struct Copyable<const T> : AllCopyable<T> {};
template <class T> struct Copyable<volatile T> : AllCopyable<T> {};
template <class T> struct Copyable<const volatile T> : AllCopyable<T> {};
template <class T> struct Copyable<std::array<T, 0>> : std::true_type {};
template <class T, std::size_t N> struct Copyable<std::array<T, N>> : AllCopyable<T> {};
template <class T> struct Copyable<std::optional<T>> : AllCopyable<T> {};
template <class A, class B> struct Copyable<std::pair<A, B>> : AllCopyable<A, B> {};
template <class... T> struct Copyable<std::tuple<T...>> : AllCopyable<T...> {};
template <class... T> struct Copyable<std::variant<T...>> : AllCopyable<T...> {};

} // namespace detail

template <class T> struct is_device_copyable : std::bool_constant<detail::Copyable<T>::value> {};

// The device's side checks captures, because only there is an accessor trivial to copy.
#ifdef __SYCL_DEVICE_ONLY__
namespace detail {

template <class Object> void checkMembersCopyable(const Object &object);

/// Stands in for `printf` in `__builtin_dump_struct`, which is the only way to learn the types of a
/// lambda's captures. That descends into aggregates, and passes the address of any other member of
/// class or array type, with a format whose length tells it from a member that is a pointer.
struct MemberCheck {
  template <class... Arguments> void operator()(const Arguments &.../*other*/) const {}

  template <class Indent, class Type, class Name, class Member>
  void operator()(const char (& /*format*/)[sizeof "%s%s %s = *%p\n"], const Indent & /*indent*/,
                  const Type & /*type*/, const Name & /*name*/, Member *const &member) const {
    using Capture = std::remove_cv_t<std::remove_all_extents_t<Member>>;
    if constexpr (isLambda<Capture>())
      checkMembersCopyable(*reinterpret_cast<const Capture *>(member));
    else // How a capture is assigned does not matter, so its copy need only be trivial to make.
      static_assert(is_device_copyable_v<Capture> ||
                        std::is_trivially_copy_constructible_v<Capture>,
                    "a kernel may capture only what is device copyable; put the data in unified "
                    "shared memory, or specialize sycl::is_device_copyable");
  }
};

/// Only instantiated, never called.
template <class Object> void checkMembersCopyable([[maybe_unused]] const Object &object) {
  if constexpr (!is_device_copyable_v<Object>)
    __builtin_dump_struct(&object, MemberCheck());
}

} // namespace detail
#endif

} // namespace sycl
