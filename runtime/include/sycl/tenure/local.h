// Memory that a work-group shares.
#pragma once

#include "sycl/tenure/elements.h"
#include "sycl/tenure/group.h"
#include "sycl/tenure/property.h"

#include <new>

namespace sycl {

namespace detail {

/// Returns the offset of `size` more bytes in the local memory of the handler's kernel.
TENURE_API std::uint32_t reserveLocal(handler &group, size_t size, size_t alignment);

/// `local_accessor`, and the `accessor` with `target::local` that came before it.
template <class Self, class T, int Dimensions, class Reference>
class LocalAccessor : public Elements<Self, T, Dimensions, Reference, T *, const T *> {
  static constexpr int rank = rankOf(Dimensions);
  /// The compiler reads several elements at once only if it can see that they are aligned.
  static constexpr std::uint32_t alignment = alignof(T) > 16 ? alignof(T) : 16;

public:
  template <access::decorated Decorated> using accessor_ptr = local_ptr<T, Decorated>;
  using LocalAccessor::Elements::operator=;

  // NOLINTBEGIN(bugprone-crtp-constructor-accessibility): `Self` inherits them, access and all.
  LocalAccessor() = default;
  LocalAccessor(range<rank> extent, handler &group, const property_list & /*properties*/ = {})
      : extent_(extent), offset_(reserveLocal(group, extent.size() * sizeof(T), alignment)) {}
  template <int D = Dimensions, If<D == 0> = 0>
  LocalAccessor(handler &group, const property_list & /*properties*/ = {})
      : LocalAccessor(1, group) {}
  template <class Other, class U, If<std::is_same_v<const U, T>> = 0>
  LocalAccessor(const LocalAccessor<Other, U, Dimensions, U &> &writable)
      : extent_(writable.extent_), offset_(writable.offset_) {}
  // NOLINTEND(bugprone-crtp-constructor-accessibility)

  range<rank> get_range() const { return extent_; }
  local_ptr<T> get_pointer() const noexcept { return first(); }
  template <access::decorated Decorated> accessor_ptr<Decorated> get_multi_ptr() const noexcept {
    return first();
  }
  template <class Property> bool has_property() const noexcept { return false; }
  template <class Property> Property get_property() const {
    return property_list().get_property<Property>();
  }

private:
  template <class, class, int, class> friend class LocalAccessor;
  friend typename LocalAccessor::Elements;
  friend Access;

  Identity identity() const { return {offset_, extent_.size()}; }
  range<rank> whole() const { return extent_; }
  T *first() const {
    return hardware::markArray(
        static_cast<T *>(__builtin_assume_aligned(
            static_cast<char *>(hardware::localMemory()) + offset_, alignment)),
        extent_.size());
  }

  range<rank> extent_;
  std::uint32_t offset_ = 0;
};

} // namespace detail

template <class T, int Dimensions>
class local_accessor
    : public detail::LocalAccessor<local_accessor<T, Dimensions>, T, Dimensions, T &> {
public:
  using local_accessor::LocalAccessor::LocalAccessor;
  using local_accessor::LocalAccessor::operator=;
};

template <class T, int Dimensions, access_mode Mode, access::placeholder Unused>
class accessor<T, Dimensions, Mode, target::local, Unused>
    : public detail::LocalAccessor<
          accessor<T, Dimensions, Mode, target::local, Unused>, T, Dimensions,
          detail::ReferenceFor<T, Mode, access::address_space::local_space>> {
public:
  using accessor::LocalAccessor::LocalAccessor;
  using accessor::LocalAccessor::operator=;
};

namespace ext::oneapi {

/// A variable in local memory for each place that calls this.
template <class T, class Group>
[[gnu::always_inline]] inline local_ptr<T> group_local_memory_for_overwrite(Group /*group*/) {
  return static_cast<T *>(tenureLocalMemory(sizeof(T), alignof(T)));
}

template <class T, class Group, class... Arguments>
[[gnu::always_inline]] inline local_ptr<T> group_local_memory(Group group,
                                                              Arguments &&...arguments) {
  const local_ptr<T> memory = group_local_memory_for_overwrite<T>(group);
  if (group.leader())
    new (memory.get()) T{static_cast<Arguments &&>(arguments)...};
  group_barrier(group);
  return memory;
}

} // namespace ext::oneapi
} // namespace sycl

// NOLINTBEGIN(bugprone-std-namespace-modification): for a type of our own.
template <class T, int Dimensions>
struct std::hash<sycl::local_accessor<T, Dimensions>>
    : sycl::detail::Hash<sycl::local_accessor<T, Dimensions>> {};
// NOLINTEND(bugprone-std-namespace-modification)
