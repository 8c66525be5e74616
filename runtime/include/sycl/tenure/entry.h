// What runs on the device around a user's kernel function.
#pragma once

#include "sycl/tenure/hierarchical.h"
#include "sycl/tenure/reduction.h"
#include "sycl/tenure/specialization.h"
#include "tenure/device_code.h"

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

template <class Body>
inline constexpr bool isArgument = sizeof(Body) <= ::tenure::on_device::largestBody;

/// A kernel's one argument. The runtime fills in `asserts` if the kernel's metadata asks for it.
template <class Body> struct Closure {
  struct alignas(Body) Bytes {
    unsigned char bytes[sizeof(Body)];
  };

  /// The C++ ABI passes a class that is not trivially copyable by its address, but a launch passes
  /// bytes.
  using Value = std::conditional_t<std::is_trivially_copyable_v<Body>, Body, Bytes>;

  std::conditional_t<isArgument<Body>, Value, const Body *> body;
  unsigned *asserts;

  void operator()() const {
#ifdef __SYCL_DEVICE_ONLY__
    tenureWatchAsserts(asserts);
#endif
    if constexpr (isArgument<Body>)
      (*reinterpret_cast<const Body *>(&body))();
    else
      (*body)();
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

  /// `spread` calls what it is given with each index that this work-item has, and with the
  /// `kernel_handler` if the function takes one.
  template <class Spread, class... Reducers>
  void run(const Spread &spread, Reducers &...reducers) const {
    spread([&](auto index, auto... more) { function(index, reducers..., more...); });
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

  template <class... More> void operator()(More... more) const {
    invocation.run([&](const auto &call) {
      const size_t count = extent.size();
      const auto visit = [&](size_t index) {
        call(Access::make<item<Dimensions>>(unlinear(index, extent), extent), more...);
      };
      size_t index = hardware::firstIndex();
      if constexpr (sizeof...(Parts) > 1)
        index = visitInBatches(index, count, visit);
      for (; index < count; index = hardware::nextIndex(index))
        visit(index);
    });
  }
};

/// A kernel function whose indices start at an offset.
template <int Dimensions, class Function> struct Offset {
  id<Dimensions> offset;
  Function function;

  template <class... More> void operator()(const item<Dimensions> &at, More... more) const {
    function(Access::make<item<Dimensions>>(at.get_id() + offset, at.get_range(), offset), more...);
  }
};

template <int Dimensions, class... Parts> struct OverGroups {
  explicit OverGroups(const id<Dimensions> &offset, const Parts &...parts)
      : offset(offset), invocation(parts...) {}

  id<Dimensions> offset;
  Invocation<Parts...> invocation;

  template <class... More> void operator()(More... more) const {
    invocation.run(
        [&](const auto &call) { call(Access::make<nd_item<Dimensions>>(offset), more...); });
  }
};

template <int Dimensions, class Function> struct Hierarchical {
  range<Dimensions> size;
  Function function;

  template <class... More> void operator()(More... more) const {
    function(Access::make<group<Dimensions>>(size), more...);
  }
};

template <class Function> struct Once {
  Function function;

  template <class... More> void operator()(More... more) const { function(more...); }
};

/// For a kernel function whose last parameter is a `kernel_handler`.
template <class Body> struct WithHandler {
  template <class... Parts>
  explicit WithHandler(const std::uint64_t *constants, const Parts &...parts)
      : constants(constants), body{parts...} {}

  const std::uint64_t *constants;
  Body body;

  void operator()() const { body(Access::make<kernel_handler>(constants)); }
};

template <class T, class Operation, size_t Extent>
reducer<T, Operation, Extent == 0 ? 0 : 1, Extent == 0 ? 1 : Extent>
reducerOf(const Reduction<T, Operation, Extent> &);
/// Anything else is refused by `Invocation`, which has the better message.
int reducerOf(...); // NOLINT(modernize-avoid-variadic-functions)
template <class Part> using ReducerOf = decltype(reducerOf(std::declval<Part>()));

template <class... T> struct Types {};

/// What the kernel function, which is the last of `Parts`, takes after `Arguments`.
template <class Arguments, class... Parts> struct Signature;
template <class... Arguments, class Last> struct Signature<Types<Arguments...>, Last> {
  using Function = Last;
  static constexpr bool takesHandler =
      std::conjunction_v<std::negation<std::is_invocable<const Last &, Arguments...>>,
                         std::is_invocable<const Last &, Arguments..., kernel_handler>>;
};
template <class... Arguments, class First, class Second, class... Rest>
struct Signature<Types<Arguments...>, First, Second, Rest...>
    : Signature<Types<Arguments..., ReducerOf<First> &>, Second, Rest...> {};

} // namespace sycl::detail
