#pragma once

#include "sycl/tenure/accessor.h"
#include "sycl/tenure/reduction.h"

#include <algorithm>

namespace sycl {
namespace detail {

template <class T> inline constexpr bool isWeakPointer = false;
template <class T> inline constexpr bool isWeakPointer<std::weak_ptr<T>> = true;
template <class T> inline constexpr bool isSharedPointer = false;
template <class T> inline constexpr bool isSharedPointer<std::shared_ptr<T>> = true;

template <class Iterator>
using IfIterator =
    If<std::is_convertible_v<typename std::iterator_traits<Iterator>::iterator_category,
                             std::input_iterator_tag>>;

/// Room for `count` elements, which goes back to the allocator with its last owner.
template <class T, class Allocator>
std::shared_ptr<T> allocateWith(const Allocator &given, size_t count) {
  typename std::allocator_traits<Allocator>::template rebind_alloc<T> allocator(given);
  T *memory = allocator.allocate(count);
  if (memory == nullptr && count != 0)
    raise(errc::memory_allocation, "the buffer's allocator returned null");
  return {memory, [allocator, count](T *old) mutable { allocator.deallocate(old, count); }};
}

} // namespace detail

template <class T, int Dimensions, class Allocator> class buffer {
  using Plain = std::remove_const_t<T>;
  using Range = range<Dimensions>;
  using Kind = detail::HostData::Kind;
  static_assert(is_device_copyable_v<Plain> || std::is_trivially_copy_constructible_v<Plain>,
                "a buffer's elements must be device copyable");

  template <class Container>
  using IfContainer =
      detail::If<Dimensions == 1 &&
                 std::is_convertible_v<
                     std::remove_pointer_t<decltype(std::data(std::declval<Container &>()))> (*)[],
                     const T (*)[]> &&
                 std::is_integral_v<decltype(std::size(std::declval<Container &>()))>>;
  template <class U>
  using Rebound =
      typename std::allocator_traits<Allocator>::template rebind_alloc<std::remove_const_t<U>>;

public:
  // NOLINTBEGIN(performance-unnecessary-value-param): the signatures are the specification's.
  using value_type = T;
  using reference = T &;
  using const_reference = const T &;
  using allocator_type = Allocator;

  buffer(const Range &extent, Allocator allocator, const property_list &properties = {})
      : buffer(detail::HostData(), extent, std::move(allocator), properties) {}
  buffer(const Range &extent, const property_list &properties = {})
      : buffer(extent, Allocator(), properties) {}

  buffer(T *data, const Range &extent, Allocator allocator, const property_list &properties = {})
      : buffer(over(data), extent, std::move(allocator), properties) {}
  buffer(T *data, const Range &extent, const property_list &properties = {})
      : buffer(data, extent, Allocator(), properties) {}
  // Templates, because they are the two above if `T` is const.
  template <class U = T, detail::If<!std::is_const_v<U>> = 0>
  buffer(const T *data, const Range &extent, Allocator allocator,
         const property_list &properties = {})
      : buffer(over(data), extent, std::move(allocator), properties) {}
  template <class U = T, detail::If<!std::is_const_v<U>> = 0>
  buffer(const T *data, const Range &extent, const property_list &properties = {})
      : buffer(data, extent, Allocator(), properties) {}

  template <class Container, IfContainer<Container> = 0>
  buffer(Container &all, Allocator allocator, const property_list &properties = {})
      : buffer(std::data(all), Range(std::size(all)), std::move(allocator), properties) {}
  template <class Container, IfContainer<Container> = 0>
  buffer(Container &all, const property_list &properties = {})
      : buffer(all, Allocator(), properties) {}

  buffer(const std::shared_ptr<T> &data, const Range &extent, Allocator allocator,
         const property_list &properties = {})
      : buffer(over(data.get(), data), extent, std::move(allocator), properties) {}
  buffer(const std::shared_ptr<T> &data, const Range &extent, const property_list &properties = {})
      : buffer(data, extent, Allocator(), properties) {}
  buffer(const std::shared_ptr<T[]> &data, const Range &extent, Allocator allocator,
         const property_list &properties = {})
      : buffer(over(data.get(), data), extent, std::move(allocator), properties) {}
  buffer(const std::shared_ptr<T[]> &data, const Range &extent,
         const property_list &properties = {})
      : buffer(data, extent, Allocator(), properties) {}

  template <class Iterator, detail::IfIterator<Iterator> = 0>
  buffer(Iterator first, Iterator last, Allocator allocator, const property_list &properties = {})
      : buffer(copied(first, last, allocator, properties)) {}
  template <class Iterator, detail::IfIterator<Iterator> = 0>
  buffer(Iterator first, Iterator last, const property_list &properties = {})
      : buffer(first, last, Allocator(), properties) {}

  buffer(buffer &parent, const id<Dimensions> &offset, const Range &extent)
      : buffer(detail::makeSubBuffer(parent.state_, {sizeof(T), parent.extent_, extent, offset}),
               extent, parent.allocator_) {}

  Range get_range() const { return extent_; }
  size_t size() const noexcept { return extent_.size(); }
  size_t byte_size() const noexcept { return size() * sizeof(T); }
  size_t get_count() const { return size(); }
  size_t get_size() const { return byte_size(); }
  Allocator get_allocator() const { return allocator_; }
  bool is_sub_buffer() const { return detail::isSubBuffer(*state_); }

  template <class Property> bool has_property() const noexcept {
    return detail::propertiesIn(*state_).template has_property<Property>();
  }
  template <class Property> Property get_property() const {
    return detail::propertiesIn(*state_).template get_property<Property>();
  }

  template <access_mode Mode = detail::defaultMode<T>, target Target = target::device>
  accessor<T, Dimensions, Mode, Target> get_access(handler &group) {
    return {*this, group};
  }
  template <access_mode Mode = detail::defaultMode<T>, target Target = target::device>
  accessor<T, Dimensions, Mode, Target> get_access(handler &group, Range part,
                                                   id<Dimensions> offset = {}) {
    return {*this, group, part, offset};
  }
  template <access_mode Mode> accessor<T, Dimensions, Mode, target::host_buffer> get_access() {
    return {*this};
  }
  template <access_mode Mode>
  accessor<T, Dimensions, Mode, target::host_buffer> get_access(Range part,
                                                                id<Dimensions> offset = {}) {
    return {*this, part, offset};
  }
  template <class... Arguments> auto get_access(Arguments &&...arguments) {
    return accessor(*this, std::forward<Arguments>(arguments)...);
  }
  template <class... Arguments> auto get_host_access(Arguments &&...arguments) {
    return host_accessor(*this, std::forward<Arguments>(arguments)...);
  }

  template <class Destination = std::nullptr_t> void set_final_data(Destination to = nullptr) {
    detail::FinalData data;
    if constexpr (detail::isSharedPointer<Destination>) {
      return set_final_data(typename Destination::weak_type(to));
    } else if constexpr (detail::isWeakPointer<Destination>) {
      data.address = [to] { return to.lock(); };
    } else if constexpr (detail::isOneOf<Destination, Plain *, void *>) {
      if (to != nullptr)
        data.address = [to] { return std::shared_ptr<void>(std::shared_ptr<void>(), to); };
    } else if constexpr (!std::is_null_pointer_v<Destination>) {
      data.store = [to, count = size()](const void *from) {
        std::copy_n(static_cast<const T *>(from), count, to);
      };
    }
    detail::setFinalData(*state_, std::move(data));
  }
  void set_write_back(bool wanted = true) { detail::setWriteBack(*state_, wanted); }

  template <class U, int D> buffer<U, D, Rebound<U>> reinterpret(range<D> extent) const {
    detail::checkReinterpretation(*state_, {sizeof(U), extent, extent});
    return {state_, extent, Rebound<U>(allocator_)};
  }
  template <class U, int D = Dimensions,
            detail::If<D == 1 || (D == Dimensions && sizeof(U) == sizeof(T))> = 0>
  buffer<U, D, Rebound<U>> reinterpret() const {
    if constexpr (D == 1)
      return reinterpret<U>(range<1>(byte_size() / sizeof(U)));
    else
      return reinterpret<U>(extent_);
  }

  friend bool operator==(const buffer &a, const buffer &b) { return a.state_ == b.state_; }
  friend bool operator!=(const buffer &a, const buffer &b) { return !(a == b); }

private:
  template <class, int, class> friend class buffer;
  friend detail::Access;

  buffer(std::shared_ptr<detail::BufferState> state, const Range &extent, Allocator allocator)
      : state_(std::move(state)), extent_(extent), allocator_(std::move(allocator)) {}
  buffer(detail::HostData host, const Range &extent, Allocator allocator,
         const property_list &properties)
      : state_(detail::makeBuffer({sizeof(T), extent, extent}, alignof(T), std::move(host),
                                  wrap(allocator), properties)),
        extent_(extent), allocator_(std::move(allocator)) {}

  template <class U> static detail::HostData over(U *data, std::shared_ptr<const void> owner = {}) {
    const Kind kind = std::is_const_v<U> ? Kind::Constant : Kind::Writable;
    return {data == nullptr ? Kind::None : kind, static_cast<const void *>(data), std::move(owner)};
  }

  static detail::AllocateOnHost wrap(const Allocator &allocator) {
    if constexpr (std::is_same_v<Allocator, buffer_allocator<Plain>>)
      return {};
    else
      return [allocator](size_t bytes) {
        return detail::allocateWith<Plain>(allocator, bytes / sizeof(T));
      };
  }

  template <class Iterator>
  static buffer copied(Iterator first, Iterator last, const Allocator &allocator,
                       const property_list &properties) {
    static_assert(Dimensions == 1, "a buffer over iterators has one dimension");
    using Category = typename std::iterator_traits<Iterator>::iterator_category;
    if constexpr (std::is_convertible_v<Category, std::forward_iterator_tag>) {
      const auto count = static_cast<size_t>(std::distance(first, last));
      const std::shared_ptr<Plain> memory = detail::allocateWith<Plain>(allocator, count);
      std::uninitialized_copy(first, last, memory.get());
      return {detail::HostData{Kind::Copied, static_cast<const void *>(memory.get()), memory},
              count, allocator, properties};
    } else { // They can be read only once.
      const std::vector<Plain> all(first, last);
      return copied(all.begin(), all.end(), allocator, properties);
    }
  }

  detail::Identity identity() const { return {reinterpret_cast<std::uintptr_t>(state_.get())}; }

  std::shared_ptr<detail::BufferState> state_;
  Range extent_;
  // NOLINTEND(performance-unnecessary-value-param)
  Allocator allocator_;
};

template <class Iterator, class Allocator, detail::IfIterator<Iterator> = 0,
          class = typename Allocator::value_type>
buffer(Iterator, Iterator, Allocator, const property_list & = {})
    -> buffer<typename std::iterator_traits<Iterator>::value_type, 1, Allocator>;
template <class Iterator, detail::IfIterator<Iterator> = 0>
buffer(Iterator, Iterator, const property_list & = {})
    -> buffer<typename std::iterator_traits<Iterator>::value_type, 1>;
template <class T, int Dimensions, class Allocator, class = typename Allocator::value_type>
buffer(const T *, const range<Dimensions> &, Allocator, const property_list & = {})
    -> buffer<T, Dimensions, Allocator>;
template <class T, int Dimensions>
buffer(const T *, const range<Dimensions> &, const property_list & = {}) -> buffer<T, Dimensions>;
template <class T, int Dimensions>
buffer(const std::shared_ptr<T> &, const range<Dimensions> &, const property_list & = {})
    -> buffer<std::remove_extent_t<T>, Dimensions>;
template <class Container, class Allocator, class = typename Allocator::value_type,
          class = decltype(std::data(std::declval<Container &>()))>
buffer(Container &, Allocator, const property_list & = {})
    -> buffer<typename Container::value_type, 1, Allocator>;
template <class Container, class = decltype(std::data(std::declval<Container &>()))>
buffer(Container &, const property_list & = {}) -> buffer<typename Container::value_type, 1>;

namespace detail {

/// The device's address of the one element of `of`, which `group` is then to write.
template <class T, int Dimensions, class Allocator>
T *reducedInto(buffer<T, Dimensions, Allocator> &of, handler &group,
               const property_list &properties) {
  if (of.size() != 1)
    raise(errc::invalid, "the buffer of a reduction must have one element");
  const bool initialize = properties.has_property<property::reduction::initialize_to_identity>();
  return accessor(of, group, initialize ? property_list(no_init) : property_list()).get_pointer();
}

} // namespace detail

template <class T, int Dimensions, class Allocator, class Operation>
auto reduction(buffer<T, Dimensions, Allocator> target, handler &group, Operation operation,
               const property_list &properties = {}) {
  return reduction(detail::reducedInto(target, group, properties), operation, properties);
}

template <class T, int Dimensions, class Allocator, class Operation,
          detail::IfOperation<Operation> = 0>
auto reduction(buffer<T, Dimensions, Allocator> target, handler &group,
               const detail::Exactly<T> &identity, Operation operation,
               const property_list &properties = {}) {
  return reduction(detail::reducedInto(target, group, properties), identity, operation, properties);
}

} // namespace sycl

// NOLINTBEGIN(bugprone-std-namespace-modification): for a type of our own.
template <class T, int Dimensions, class Allocator>
struct std::hash<sycl::buffer<T, Dimensions, Allocator>>
    : sycl::detail::Hash<sycl::buffer<T, Dimensions, Allocator>> {};
// NOLINTEND(bugprone-std-namespace-modification)
