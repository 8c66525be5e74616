// Specialization constants. Their values go to a kernel as data, so no program is built for them.
#pragma once

#include "sycl/tenure/base.h"

#include <string_view>

namespace sycl {

template <class T> class specialization_id {
public:
  using value_type = T;

  template <class... Arguments, detail::If<std::is_constructible_v<T, Arguments...>> = 0>
  explicit constexpr specialization_id(Arguments &&...arguments)
      : state_(static_cast<Arguments &&>(arguments)...) {}
  specialization_id(const specialization_id &) = delete;
  specialization_id &operator=(const specialization_id &) = delete;

private:
  friend detail::Access;
  T state_;
};

namespace detail {

template <auto &Id> using ValueOf = typename std::remove_reference_t<decltype(Id)>::value_type;
template <auto &Id> struct Constant;

/// Whether the variable in the symbol of a `Constant` is private to its source file.
constexpr bool hasInternalLinkage(std::string_view symbol) {
  size_t at = symbol.find("L_Z") + 3;
  for (at += symbol[at] == 'N' ? 1 : 0; symbol[at] >= '0' && symbol[at] <= '9';) {
    size_t length = 0; // Of a namespace's or a class's name.
    for (; symbol[at] >= '0' && symbol[at] <= '9'; ++at)
      length = (length * 10) + static_cast<size_t>(symbol[at] - '0');
    at += length;
  }
  return symbol[at] == 'L' || symbol.find("12_GLOBAL__N_") != std::string_view::npos;
}

template <auto &Id> constexpr std::uint64_t keyOf() {
#ifdef SYCL_LANGUAGE_VERSION
  const std::string_view symbol = __builtin_sycl_unique_stable_name(Constant<Id>);
  std::uint64_t key = 0;
  if (hasInternalLinkage(symbol))
    key = TENURE_UNIT;
  for (const char letter : symbol)
    key = (key ^ static_cast<unsigned char>(letter)) * 0x100'0000'01B3;
  return key;
#else
  static_assert(never<Constant<Id>>, "specialization constants need tenure-c++");
  return 0;
#endif
}

/// What the host and the device know a constant by. `tenure-c++` lists those that device code has.
template <auto &Id> inline constexpr std::uint64_t constantKey = keyOf<Id>();

/// The value at `bytes`, or the constant's default if that is null.
template <auto &Id> ValueOf<Id> valueAt(const void *bytes) {
  if (bytes == nullptr)
    return Access::state(Id);
  alignas(ValueOf<Id>) unsigned char aligned[sizeof(ValueOf<Id>)];
  __builtin_memcpy(aligned, bytes, sizeof aligned);
  return *reinterpret_cast<const ValueOf<Id> *>(aligned);
}

/// A table has, for each constant that was set, its key, the number of words in its value, and
/// those. A value of no words ends it. The key is a reference so that its variable is compiled.
inline const void *findConstant(const std::uint64_t *table, const std::uint64_t &key) {
  for (; table != nullptr && table[1] != 0; table += 2 + table[1])
    if (table[0] == key)
      return table + 2;
  return nullptr;
}

} // namespace detail

class kernel_handler {
public:
  template <auto &Id> detail::ValueOf<Id> get_specialization_constant() const {
    return detail::valueAt<Id>(detail::findConstant(table_, detail::constantKey<Id>));
  }

private:
  friend detail::Access;
  explicit kernel_handler(const std::uint64_t *table) : table_(table) {}

  const std::uint64_t *table_;
};

} // namespace sycl
