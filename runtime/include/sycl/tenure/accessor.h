// The accessors to a buffer.
#pragma once

#include "sycl/tenure/buffer_state.h"
#include "sycl/tenure/elements.h"

namespace sycl {
namespace detail {

template <class T, int Dimensions>
using IteratorFor = std::conditional_t<(Dimensions > 1), RowIterator<T, rankOf(Dimensions)>, T *>;

/// The forms of the arguments that follow the buffer: how each is declared, and its handler, range
/// and offset. A tag and a property list may follow.
// clang-format off
#define TENURE_ACCESSOR_FORMS(X, Range, Id)                                                        \
  X(nullptr, all(of), {}, &of)                                                                     \
  X(nullptr, part, {}, &of, Range part)                                                            \
  X(nullptr, part, offset, &of, Range part, Id offset)                                             \
  X(&group, all(of), {}, &of, handler &group)                                                      \
  X(&group, part, {}, &of, handler &group, Range part)                                             \
  X(&group, part, offset, &of, handler &group, Range part, Id offset)
// clang-format on

/// `accessor`, and `host_accessor`, which is one with `target::host_buffer`.
template <class Self, class T, int Dimensions, access_mode Mode, target Target>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): `Self` inherits the public ones.
class BufferAccessor : public Elements<Self, Accessed<T, Mode>, Dimensions,
                                       ReferenceFor<T, Mode, access::address_space::global_space>,
                                       IteratorFor<Accessed<T, Mode>, Dimensions>,
                                       IteratorFor<const T, Dimensions>> {
  static_assert(!std::is_const_v<T> || Mode == access_mode::read,
                "an accessor to const elements needs access_mode::read");
  static_assert(Target != target::constant_buffer || Mode == access_mode::read,
                "an accessor to a constant buffer needs access_mode::read");
  static constexpr int rank = rankOf(Dimensions);
  using Value = Accessed<T, Mode>;
  using Plain = std::remove_const_t<T>;
  template <class U>
  using IfElement =
      If<std::is_same_v<U, Plain> || (std::is_same_v<U, const Plain> && Mode == access_mode::read)>;

public:
  template <access::decorated Decorated> using accessor_ptr = global_ptr<Value, Decorated>;
  using BufferAccessor::Elements::operator=;

  // NOLINTBEGIN(bugprone-crtp-constructor-accessibility): `Self` inherits them, access and all.
  BufferAccessor() = default;

#define TENURE_CONSTRUCTORS(group, part, offset, ...)                                              \
  template <class U, class Allocator, IfElement<U> = 0>                                            \
  BufferAccessor(buffer<U, rank, Allocator> __VA_ARGS__, const property_list &properties = {})     \
      : BufferAccessor(Access::state(of), of.get_range(), group, part, offset, properties) {}      \
  template <class U, class Allocator, target Tagged, IfElement<U> = 0>                             \
  BufferAccessor(buffer<U, rank, Allocator> __VA_ARGS__, mode_target_tag_t<Mode, Tagged>,          \
                 const property_list &properties = {})                                             \
      : BufferAccessor(Access::state(of), of.get_range(), group, part, offset, properties) {}
  TENURE_ACCESSOR_FORMS(TENURE_CONSTRUCTORS, range<rank>, id<rank>)
#undef TENURE_CONSTRUCTORS

  /// From one that may read, to one that may only read.
  template <class Other, class U, access_mode From,
            If<std::is_same_v<const U, const T> && Mode == access_mode::read &&
               (From == access_mode::read || From == access_mode::read_write)> = 0>
  BufferAccessor(const BufferAccessor<Other, U, Dimensions, From, Target> &other)
      : state_(other.state_), part_(other.part_), whole_(other.whole_), offset_(other.offset_) {}
  // NOLINTEND(bugprone-crtp-constructor-accessibility)

  range<rank> get_range() const { return part_; }
  id<rank> get_offset() const { return offset_; }
  bool is_placeholder() const { return (state_.bits & AccessorHandle::placeholder) != 0; }

  /// The start of the buffer, whatever the offset.
  auto get_pointer() const noexcept {
    Value *start = first() - linear(offset_, whole_);
    if constexpr (Target == target::device)
      return global_ptr<Value>(start);
    else if constexpr (Target == target::constant_buffer)
      return constant_ptr<T>(const_cast<T *>(start));
    else
      return start;
  }
  template <access::decorated Decorated> accessor_ptr<Decorated> get_multi_ptr() const noexcept {
    return static_cast<Value *>(get_pointer());
  }

  template <class Property> bool has_property() const noexcept {
    return std::is_same_v<Property, property::no_init> &&
           (state_.bits & AccessorHandle::noInit) != 0;
  }
  template <class Property> Property get_property() const {
    return (has_property<Property>() ? property_list(no_init) : property_list())
        .template get_property<Property>();
  }

private:
  template <class, class, int, access_mode, target> friend class BufferAccessor;
  friend typename BufferAccessor::Elements;
  friend Access;

  BufferAccessor(const std::shared_ptr<BufferState> &of, const range<rank> &whole, handler *group,
                 const range<rank> &part, const id<rank> &offset, const property_list &properties)
      : state_(of, Region(sizeof(T), whole, part, offset), Mode, Target, group, properties),
        part_(part), whole_(whole), offset_(offset) {}

  template <class Buffer> static range<rank> all(const Buffer &of) {
    if constexpr (Dimensions == 0)
      return of.size() == 0 ? 0 : 1;
    else
      return of.get_range();
  }

  /// A kernel's copy has only its address to go by.
  Identity identity() const {
    if (state_.bits > AccessorHandle::flags)
      return {state_.bits};
    return {reinterpret_cast<std::uintptr_t>(state_.first), part_.size()};
  }
  Value *first() const { return static_cast<Value *>(state_.first); }
  range<rank> whole() const { return whole_; }

  AccessorHandle state_;
  range<rank> part_, whole_;
  id<rank> offset_;
};

} // namespace detail

template <class T, int Dimensions, access_mode Mode, target Target, access::placeholder Unused>
class accessor : public detail::BufferAccessor<accessor<T, Dimensions, Mode, Target, Unused>, T,
                                               Dimensions, Mode, Target> {
public:
  using accessor::BufferAccessor::BufferAccessor;
  using accessor::BufferAccessor::operator=;
};

/// Its constructor waits for the data, and commands that conflict with it wait for its end. One
/// that is given a handler is for that group's host task instead.
template <class T, int Dimensions, access_mode Mode>
class host_accessor : public detail::BufferAccessor<host_accessor<T, Dimensions, Mode>, T,
                                                    Dimensions, Mode, target::host_buffer> {
public:
  using host_accessor::BufferAccessor::BufferAccessor;
  using host_accessor::BufferAccessor::operator=;
};

#define TENURE_GUIDES(group, part, offset, ...)                                                    \
  template <class T, int D, class Allocator>                                                       \
  accessor(buffer<T, D, Allocator> __VA_ARGS__, const property_list & = {}) -> accessor<T, D>;     \
  template <class T, int D, class Allocator, access_mode Mode, target Target>                      \
  accessor(buffer<T, D, Allocator> __VA_ARGS__, mode_target_tag_t<Mode, Target>,                   \
           const property_list & = {}) -> accessor<T, D, Mode, Target>;                            \
  template <class T, int D, class Allocator>                                                       \
  host_accessor(buffer<T, D, Allocator> __VA_ARGS__, const property_list & = {})                   \
      -> host_accessor<T, D>;                                                                      \
  template <class T, int D, class Allocator, access_mode Mode, target Target>                      \
  host_accessor(buffer<T, D, Allocator> __VA_ARGS__, mode_target_tag_t<Mode, Target>,              \
                const property_list & = {}) -> host_accessor<T, D, Mode>;
TENURE_ACCESSOR_FORMS(TENURE_GUIDES, detail::Exactly<range<D>>, detail::Exactly<id<D>>)
#undef TENURE_GUIDES
#undef TENURE_ACCESSOR_FORMS

namespace detail {

/// Whether it is an accessor that a command may use, and whether a copy may read through it.
// NOLINTBEGIN(modernize-avoid-c-style-cast): it takes a template's arguments for casts.
template <class T> inline constexpr bool isAccessor = false;
template <class T> inline constexpr bool isReadable = false;
template <class T, int Dimensions, access_mode Mode, target Target, access::placeholder Unused>
inline constexpr bool isAccessor<accessor<T, Dimensions, Mode, Target, Unused>> =
    Target != target::local;
template <class T, int Dimensions, access_mode Mode, target Target, access::placeholder Unused>
inline constexpr bool isReadable<accessor<T, Dimensions, Mode, Target, Unused>> =
    Mode == access_mode::read || Mode == access_mode::read_write;
// NOLINTEND(modernize-avoid-c-style-cast)
template <class T> using IfAccessor = If<isAccessor<T>>;

/// `Void` is const for the side that is read.
template <class Void, class Accessor, IfAccessor<Accessor> = 0>
CopySide sideOf(const Accessor &side) {
  return {&Access::state(side), nullptr, nullptr};
}
template <class Void> CopySide sideOf(Exactly<Void> *side) {
  return {nullptr, const_cast<void *>(side), nullptr};
}
template <class Void, class T> CopySide sideOf(const std::shared_ptr<T> &side) {
  return {nullptr, sideOf<Void>(side.get()).memory, side};
}

} // namespace detail
} // namespace sycl

// NOLINTBEGIN(bugprone-std-namespace-modification): for a type of our own.
template <class T, int Dimensions, sycl::access_mode Mode, sycl::target Target,
          sycl::access::placeholder Unused>
struct std::hash<sycl::accessor<T, Dimensions, Mode, Target, Unused>>
    : sycl::detail::Hash<sycl::accessor<T, Dimensions, Mode, Target, Unused>> {};
template <class T, int Dimensions, sycl::access_mode Mode>
struct std::hash<sycl::host_accessor<T, Dimensions, Mode>>
    : sycl::detail::Hash<sycl::host_accessor<T, Dimensions, Mode>> {};
// NOLINTEND(bugprone-std-namespace-modification)
