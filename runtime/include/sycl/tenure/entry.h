// What runs on the device around a user's kernel function.
#pragma once

#include "sycl/tenure/reduction.h"

#ifdef __SYCL_DEVICE_ONLY__
extern "C" {
#ifdef TENURE_ON_THE_MOCK
inline thread_local unsigned *tenureSharedAsserts;
#else
[[clang::loader_uninitialized]] inline unsigned *__attribute__((opencl_local)) tenureSharedAsserts;
#endif

/// `tenure-c++` removes the call from the kernels that cannot reach an assert.
inline void tenureWatchAsserts(unsigned *record) { tenureSharedAsserts = record; }

/// What `tenure-c++` makes of `__assert_fail`. The first failure fills the `tenure::AssertRecord`.
[[clang::sycl_external, noreturn]] __attribute__((weak, noinline)) void
tenureAssertFailed(const char *condition, const char *file, unsigned line, const char *) {
  unsigned *record = tenureSharedAsserts;
  if (__atomic_exchange_n(record, 1, __ATOMIC_RELAXED) == 0) {
    volatile char *out = reinterpret_cast<char *>(record + 1);
    volatile char *const end = out + 251;
    const auto put = [&](const char *text) {
      while (*text != '\0' && out != end)
        *out++ = *text++;
    };
    char digits[11]{};
    char *first = digits + 10;
    for (; line != 0; line /= 10)
      *--first = static_cast<char>('0' + (line % 10));
    const char *name = file;
    for (; *file != '\0'; ++file)
      name = *file == '/' ? file + 1 : name;
    put(name), put(":"), put(first), put(": "), put(condition);
  }
  tenure::on_device::abandon();
}
}
#endif

namespace sycl::detail {

/// A kernel's one argument. The runtime fills in `asserts` if the kernel's metadata asks for it.
template <class Body> struct Closure {
  struct alignas(Body) Bytes {
    unsigned char bytes[sizeof(Body)];
  };

  /// The C++ ABI passes a class that is not trivially copyable by its address, but a launch passes
  /// bytes.
  std::conditional_t<std::is_trivially_copyable_v<Body>, Body, Bytes> body;
  unsigned *asserts;

  void operator()() const {
#ifdef __SYCL_DEVICE_ONLY__
    tenureWatchAsserts(asserts);
#endif
    (*reinterpret_cast<const Body *>(&body))();
  }
};

#ifdef SYCL_LANGUAGE_VERSION
template <class Name, class Argument>
[[clang::sycl_kernel_entry_point(Name)]] void enter(Argument closure) {
  closure();
}
#endif

/// A kernel function with the reductions that come before it among `parallel_for`'s arguments.
template <class... Parts> struct Invocation;

template <class Function> struct Invocation<Function> {
  // NOLINTNEXTLINE(modernize-pass-by-value): each copy of a function object may be seen.
  explicit Invocation(const Function &function) : function(function) {}

  /// `spread` calls what it is given with each index that this work-item has.
  template <class Spread, class... Reducers>
  void run(const Spread &spread, Reducers &...reducers) const {
    spread([&](auto index) { function(index, reducers...); });
  }

  Function function;
};

template <class First, class Second, class... Rest> struct Invocation<First, Second, Rest...> {
  static_assert(isReduction<First>,
                "only reductions may come between the range and the kernel function");
  Invocation(const First &first, const Second &second, const Rest &...more)
      : reduction{first.target,
                  {first.identity.value, first.identity.known},
                  first.operation,
                  first.initialize}, // Not its padding.
        rest(second, more...) {}

  template <class Spread, class... Reducers>
  void run(const Spread &spread, Reducers &...reducers) const {
    reduce(reduction, [&](auto &reducer) { rest.run(spread, reducers..., reducer); });
  }

  First reduction;
  Invocation<Second, Rest...> rest;
};

/// The work-items share the range out among themselves, so it may have any size.
template <int Dimensions, class... Parts> struct OverRange {
  explicit OverRange(const range<Dimensions> &extent, const Parts &...parts)
      : extent(extent), invocation(parts...) {}

  range<Dimensions> extent;
  Invocation<Parts...> invocation;

  void operator()() const {
    invocation.run([&](const auto &call) {
      const size_t count = extent.size();
      for (size_t index = hardware::firstIndex(); index < count; index = hardware::nextIndex(index))
        call(Access::make<item<Dimensions>>(unlinear(index, extent), extent));
    });
  }
};

template <int Dimensions, class... Parts> struct OverGroups {
  explicit OverGroups(const Parts &...parts) : invocation(parts...) {}

  Invocation<Parts...> invocation;

  void operator()() const {
    invocation.run([](const auto &call) { call(Access::make<nd_item<Dimensions>>()); });
  }
};

template <class Function> struct Once {
  Function function;

  void operator()() const { function(); }
};

} // namespace sycl::detail
