// Unified shared memory. An allocation that fails, or that has no size, gives null.
#pragma once

#include "sycl/tenure/queue.h"

namespace sycl {

namespace usm {
enum class alloc : std::uint8_t { host, device, shared, unknown };
}

namespace detail {
TENURE_API void *allocate(size_t alignment, size_t count, size_t size, const device &target,
                          const context &in, usm::alloc kind);

/// What an allocation is counted in: bytes, if it has no type.
template <class T> using Unit = std::conditional_t<std::is_void_v<T>, char, T>;
} // namespace detail

/// The work that uses `memory` must have been waited for.
TENURE_API void free(void *memory, const context &in);
inline void free(void *memory, const queue &of) { free(memory, of.get_context()); }

TENURE_API usm::alloc get_pointer_type(const void *pointer, const context &in);
TENURE_API device get_pointer_device(const void *pointer, const context &in);

template <class T = void>
T *aligned_alloc(size_t alignment, size_t count, const device &target, const context &in,
                 usm::alloc kind, const property_list & /*properties*/ = {}) {
  constexpr size_t least = alignof(detail::Unit<T>);
  const bool powerOfTwo = (alignment & (alignment - 1)) == 0;
  return static_cast<T *>(detail::allocate(powerOfTwo && alignment < least ? least : alignment,
                                           count, sizeof(detail::Unit<T>), target, in, kind));
}
template <class T = void>
T *aligned_alloc(size_t alignment, size_t count, const queue &of, usm::alloc kind,
                 const property_list & /*properties*/ = {}) {
  return aligned_alloc<T>(alignment, count, of.get_device(), of.get_context(), kind);
}
template <class T = void>
T *malloc(size_t count, const device &target, const context &in, usm::alloc kind,
          const property_list & /*properties*/ = {}) {
  return aligned_alloc<T>(0, count, target, in, kind);
}
template <class T = void>
T *malloc(size_t count, const queue &of, usm::alloc kind,
          const property_list & /*properties*/ = {}) {
  return aligned_alloc<T>(0, count, of, kind);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define TENURE_ALLOCATORS(kind)                                                                    \
  template <class T = void>                                                                        \
  T *aligned_alloc_##kind(size_t alignment, size_t count, const device &target, const context &in, \
                          const property_list & = {}) {                                            \
    return aligned_alloc<T>(alignment, count, target, in, usm::alloc::kind);                       \
  }                                                                                                \
  template <class T = void>                                                                        \
  T *aligned_alloc_##kind(size_t alignment, size_t count, const queue &of,                         \
                          const property_list & = {}) {                                            \
    return aligned_alloc<T>(alignment, count, of, usm::alloc::kind);                               \
  }                                                                                                \
  template <class T = void>                                                                        \
  T *malloc_##kind(size_t count, const device &target, const context &in,                          \
                   const property_list & = {}) {                                                   \
    return malloc<T>(count, target, in, usm::alloc::kind);                                         \
  }                                                                                                \
  template <class T = void>                                                                        \
  T *malloc_##kind(size_t count, const queue &of, const property_list & = {}) {                    \
    return malloc<T>(count, of, usm::alloc::kind);                                                 \
  }
TENURE_ALLOCATORS(device)
TENURE_ALLOCATORS(shared)
TENURE_ALLOCATORS(host)
#undef TENURE_ALLOCATORS
// NOLINTEND(bugprone-macro-parentheses)

template <class T = void>
T *aligned_alloc_host(size_t alignment, size_t count, const context &in,
                      const property_list & /*properties*/ = {}) {
  return aligned_alloc_host<T>(alignment, count, in.get_devices().front(), in);
}
template <class T = void>
T *malloc_host(size_t count, const context &in, const property_list & /*properties*/ = {}) {
  return aligned_alloc_host<T>(0, count, in);
}

template <class T, usm::alloc Kind, size_t Alignment = 0> class usm_allocator {
  static_assert(Kind != usm::alloc::device, "the host cannot construct objects in device memory");

public:
  using value_type = T;
  using propagate_on_container_copy_assignment = std::true_type;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;
  template <class U> struct rebind {
    using other = usm_allocator<U, Kind, Alignment>;
  };

  usm_allocator(context in, const device &target, const property_list & /*properties*/ = {})
      : context_(std::move(in)), device_(target) {}
  usm_allocator(const queue &of, const property_list & /*properties*/ = {})
      : usm_allocator(of.get_context(), of.get_device()) {}
  // No move constructor: a container goes on using the allocator that it was moved from.
  usm_allocator(const usm_allocator &) = default;
  usm_allocator &operator=(const usm_allocator &) = default;
  template <class U>
  usm_allocator(const usm_allocator<U, Kind, Alignment> &other) noexcept
      : usm_allocator(other.context_, other.device_) {}

  T *allocate(size_t count) {
    T *memory = aligned_alloc<T>(Alignment, count, device_, context_, Kind);
    if (memory == nullptr && count != 0)
      detail::raise(errc::memory_allocation, "the device has no room for the allocation");
    return memory;
  }
  void deallocate(T *memory, size_t /*count*/) { free(memory, context_); }

  template <class U, usm::alloc OtherKind, size_t OtherAlignment>
  bool operator==(const usm_allocator<U, OtherKind, OtherAlignment> &other) const {
    return Kind == OtherKind && Alignment == OtherAlignment && context_ == other.context_ &&
           device_ == other.device_;
  }
  template <class U, usm::alloc OtherKind, size_t OtherAlignment>
  bool operator!=(const usm_allocator<U, OtherKind, OtherAlignment> &other) const {
    return !(*this == other);
  }

private:
  template <class, usm::alloc, size_t> friend class usm_allocator;
  context context_;
  device device_;
};

} // namespace sycl
