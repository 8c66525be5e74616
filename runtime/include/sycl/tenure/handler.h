#pragma once

#include "sycl/tenure/accessor.h"
#include "sycl/tenure/device_global.h"
#include "sycl/tenure/entry.h"
#include "sycl/tenure/event.h"
#include "sycl/tenure/kernel.h"

namespace sycl {

class interop_handle {
public:
  static constexpr backend get_backend() noexcept { return backend::ext_tenure_offload; }
  template <backend Backend> void *get_native_queue() const { return queue_; }
  template <backend Backend> void *get_native_device() const { return device_; }
  template <backend Backend> void *get_native_context() const { return context_; }
  /// The device's address of the start of the accessor's buffer.
  template <backend Backend, class Accessor, detail::IfAccessor<Accessor> = 0>
  void *get_native_mem(const Accessor &used) const {
    return detail::nativeMemory(detail::Access::state(used));
  }

private:
  friend detail::Access;
  interop_handle(void *inQueue, void *onDevice, void *inContext)
      : queue_(inQueue), device_(onDevice), context_(inContext) {}
  void *queue_, *device_, *context_;
};

namespace detail {

struct Command;
struct Unnamed;

/// An index space along the device's axes.
struct Shape {
  enum class Kind : std::uint8_t {
    Groups, ///< As given.
    Exact,  ///< One work-item for each index, in groups of any size.
    Shared, ///< Any number of work-items, which share the indices out.
    Few,    ///< The same, where each group has a cost.
    Looped, ///< As given, but the device runs one work-item of each group.
  };

  template <int Dimensions>
  Shape(Kind kind, const range<Dimensions> &all, const range<Dimensions> &each = {}) : kind(kind) {
    for (int d = 0; d < Dimensions; ++d) {
      global[Dimensions - 1 - d] = all[d];
      local[Dimensions - 1 - d] = each[d];
    }
  }
  template <int Dimensions>
  Shape(const nd_range<Dimensions> &space)
      : Shape(Kind::Groups, space.get_global_range(), space.get_local_range()) {}
  static Shape single() { return {Kind::Exact, range<1>(1)}; }

  Kind kind;
  size_t global[3]{1, 1, 1}, local[3]{1, 1, 1};
};

} // namespace detail

class TENURE_API handler {
  using Shape = detail::Shape;
  template <class T, class List> using Global = ext::oneapi::experimental::device_global<T, List>;
  template <class... Parts> using Signature = detail::Signature<Parts...>;

public:
  handler(const handler &) = delete;
  handler &operator=(const handler &) = delete;

  template <class Accessor, detail::IfAccessor<Accessor> = 0> void require(const Accessor &used) {
    detail::require(*this, detail::Access::state(used));
  }
  void depends_on(const event &earlier);
  void depends_on(const std::vector<event> &earlier);
  void use_kernel_bundle(const kernel_bundle<bundle_state::executable> &bundle);

  template <class Name = detail::Unnamed, class Function>
  void single_task(const Function &function) {
    launchAs<Name, detail::Once<Function>, Signature<detail::Types<>, Function>>(
        detail::Shape::single(), function);
  }

  // A range of each dimension has its own overload, so that it can be written `n` or `{m, n}`.
  template <class Name = detail::Unnamed, class... Parts>
  void parallel_for(range<1> extent, const Parts &...parts) {
    overRange<Name>(extent, parts...);
  }
  template <class Name = detail::Unnamed, class... Parts>
  void parallel_for(range<2> extent, const Parts &...parts) {
    overRange<Name>(extent, parts...);
  }
  template <class Name = detail::Unnamed, class... Parts>
  void parallel_for(range<3> extent, const Parts &...parts) {
    overRange<Name>(extent, parts...);
  }

  template <class Name = detail::Unnamed, int Dimensions, class... Parts>
  void parallel_for(nd_range<Dimensions> space, const Parts &...parts) {
    (prepare(parts), ...);
    launchAs<Name, detail::OverGroups<Dimensions, Parts...>,
             Signature<detail::Types<nd_item<Dimensions>>, Parts...>>(space, space.get_offset(),
                                                                      parts...);
  }

  /// Each group has one work-item.
  template <class Name = detail::Unnamed, int Dimensions, class Function>
  void parallel_for_work_group(range<Dimensions> groups, const Function &function) {
    parallel_for_work_group<Name>(groups, range<Dimensions>() + 1, function);
  }
  template <class Name = detail::Unnamed, int Dimensions, class Function>
  void parallel_for_work_group(range<Dimensions> groups, range<Dimensions> size,
                               const Function &function) {
    launchAs<Name, detail::Hierarchical<Dimensions, Function>,
             Signature<detail::Types<group<Dimensions>>, Function>>(
        Shape(Shape::Kind::Looped, groups * size, size), size, function);
  }

  template <auto &Id> void set_specialization_constant(const detail::ValueOf<Id> &value) {
    setConstant(detail::constantKey<Id>, static_cast<const void *>(std::addressof(value)),
                sizeof value);
  }
  template <auto &Id> detail::ValueOf<Id> get_specialization_constant() {
    return detail::valueAt<Id>(constant(detail::constantKey<Id>));
  }

  /// Later commands of the queue follow all its earlier ones, or else the events that are given.
  /// Where commands may pass one another, this waits for those.
  void ext_oneapi_barrier();
  void ext_oneapi_barrier(const std::vector<event> &earlier);

  /// For a kernel object, which takes the arguments that `set_arg` gave.
  void single_task(const kernel &object) { launchKernel(object, detail::Shape::single()); }
  template <int Dimensions> void parallel_for(nd_range<Dimensions> space, const kernel &object) {
    launchKernel(object, space);
  }
  /// As for a kernel object, but through the caches.
  template <int Dimensions>
  void ext_tenure_launch(nd_range<Dimensions> space, const kernel_id &id) {
    launchId(id, space);
  }

  template <class T> void set_arg(int index, const T &value) {
    if constexpr (detail::isAccessor<T>) // The kernel gets the address of its first element.
      set_arg(index, detail::addressIn(*this, detail::Access::state(value)));
    else
      ext_tenure_set_arg(index, static_cast<const void *>(&value), sizeof(T), alignof(T));
  }
  template <class... T> void set_args(const T &...values) {
    int index = 0;
    (set_arg(index++, values), ...);
  }
  void ext_tenure_set_arg(int index, const void *bytes, size_t size, size_t alignment);

  /// Runs on a thread of the runtime's, and may use SYCL.
  template <class Task> void host_task(Task &&task) {
    using Kind = detail::Capture::Kind;
    const detail::Capture capture(*this,
                                  std::is_invocable_v<Task &> ? Kind::HostTask : Kind::Interop);
    hostTask([kept = std::make_shared<std::decay_t<Task>>(std::forward<Task>(task))](
                 const interop_handle &handles) {
      if constexpr (std::is_invocable_v<Task &>)
        (*kept)();
      else
        (*kept)(handles);
    });
  }

  void memcpy(void *to, const void *from, size_t size);
  template <class T> void copy(const T *from, T *to, size_t count) {
    memcpy(to, from, count * sizeof(T));
  }
  void memset(void *to, int value, size_t size) {
    fill(to, static_cast<unsigned char>(value), size);
  }
  template <class T> void fill(void *to, const T &pattern, size_t count) {
    fillWith(to, static_cast<const void *>(&pattern), sizeof(T), count);
  }

  template <class From, class To,
            detail::If<detail::isAccessor<From> || detail::isAccessor<To>> = 0>
  void copy(const From &from, const To &to) {
    if constexpr (detail::isAccessor<From>)
      static_assert(detail::isReadable<From>, "the source of a copy needs a mode that reads");
    if constexpr (detail::isAccessor<To>)
      static_assert(!std::is_const_v<typename To::value_type>,
                    "the destination of a copy is read-only");
    detail::copyElements(*this, detail::sideOf<const void>(from), detail::sideOf<void>(to));
  }
  template <class Accessor, detail::IfAccessor<Accessor> = 0>
  void fill(const Accessor &to, const typename Accessor::value_type &pattern) {
    static_assert(!std::is_const_v<typename Accessor::value_type>, "the accessor is read-only");
    detail::fillElements(*this, detail::Access::state(to), static_cast<const void *>(&pattern));
  }
  template <class Accessor, detail::IfAccessor<Accessor> = 0>
  void update_host(const Accessor &used) {
    detail::updateHost(*this, detail::Access::state(used));
  }

  /// Hints, which liboffload 22 has no call for: they only take their place among the commands.
  void prefetch(const void * /*memory*/, size_t /*size*/) { memcpy(nullptr, nullptr, 0); }
  void mem_advise(const void *memory, size_t size, int /*advice*/) { prefetch(memory, size); }

  template <class T, class List>
  void memcpy(Global<T, List> &to, const void *from, size_t size = sizeof(T), size_t offset = 0) {
    copyGlobal(detail::rangeOf(to, offset, size), nullptr, from);
  }
  template <class T, class List>
  void memcpy(void *to, const Global<T, List> &from, size_t size = sizeof(T), size_t offset = 0) {
    copyGlobal(detail::rangeOf(from, offset, size), to, nullptr);
  }
  template <class T, class List, class E = std::remove_all_extents_t<T>>
  void copy(const detail::Exactly<E> *from, Global<T, List> &to,
            size_t count = detail::elementsOf<T>, size_t first = 0) {
    memcpy(to, from, count * sizeof(E), first * sizeof(E));
  }
  template <class T, class List, class E = std::remove_all_extents_t<T>>
  void copy(const Global<T, List> &from, detail::Exactly<E> *to,
            size_t count = detail::elementsOf<T>, size_t first = 0) {
    memcpy(to, from, count * sizeof(E), first * sizeof(E));
  }

private:
  friend detail::Access;
  explicit handler(detail::Command &command) : state_(command) {}

  template <class Name, int Dimensions, class... Parts>
  void overRange(const range<Dimensions> &extent, const Parts &...parts) {
    if constexpr ((std::is_same_v<Parts, kernel> && ...)) {
      launchKernel(parts..., Shape(Shape::Kind::Exact, extent));
    } else {
      (prepare(parts), ...);
      launchAs<Name, detail::OverRange<Dimensions, Parts...>,
               Signature<detail::Types<item<Dimensions>>, Parts...>>(
          Shape(sizeof...(Parts) > 1 ? Shape::Kind::Few : Shape::Kind::Shared, extent), extent,
          parts...);
    }
  }
  template <class Name, int Dimensions, class Function>
  void overRange(const range<Dimensions> &extent, const id<Dimensions> &offset,
                 const Function &function) {
    using Offset = detail::Offset<Dimensions, Function>;
    launchAs<Name, detail::OverRange<Dimensions, Offset>,
             Signature<detail::Types<item<Dimensions>>, Function>>(
        Shape(Shape::Kind::Shared, extent), extent, Offset{offset, function});
  }

  template <class Function> void prepare(const Function & /*function*/) {}
  template <class T, class Operation, size_t Extent>
  void prepare(const detail::Reduction<T, Operation, Extent> &reduction) {
    if (reduction.initialize)
      fillFirst(reduction.target, static_cast<const void *>(&reduction.identity.value), sizeof(T),
                Extent == 0 ? 1 : Extent);
  }

  template <class Given, class Body, class Signature, class... Parts>
  void launchAs(const Shape &shape, const Parts &...parts) {
    using Function = typename Signature::Function;
    if constexpr (Signature::takesHandler)
      launch<Given, detail::WithHandler<Body>, Function>(shape, constantsOnDevice(), parts...);
    else
      launch<Given, Body, Function>(shape, parts...);
  }

  template <class Given, class Body, class Function, class... Parts>
  void launch(const Shape &shape, const Parts &...parts) {
    using Name = std::conditional_t<std::is_same_v<Given, detail::Unnamed>, Body, Given>;
    if constexpr (std::is_same_v<Name, Body> && !detail::isLambda<Function>())
      static_cast<void>(&detail::isKnownByType<Function, Body>);
    // Built on zeros: an old pointer left in its padding would look like a use of that memory.
    alignas(Body) unsigned char bytes[sizeof(Body)]{};
    const Body *body = nullptr;
    if constexpr (std::is_trivially_copy_constructible_v<Body>) { // So it has no accessor.
      body = new (bytes) Body{parts...};
    } else {
      const detail::Capture capture(*this, detail::Capture::Kind::Kernel);
      body = new (bytes) Body{parts...};
    }
#ifdef SYCL_LANGUAGE_VERSION
    if (false) { // Naming the entry point is what has it compiled for the device.
#ifdef __SYCL_DEVICE_ONLY__
      (detail::checkMembersCopyable(parts), ...);
#endif
      detail::enter<Name>(*reinterpret_cast<const detail::Closure<Body> *>(body));
    }
#endif
    detail::Site &site = detail::siteOf<Name, Body>();
    if constexpr (detail::isArgument<Body>) {
      launchClosure(site, shape, bytes, sizeof(Body), alignof(Body));
    } else {
      const void *copy = copyToDevice(bytes, sizeof(Body), alignof(Body));
      launchClosure(site, shape, static_cast<const void *>(&copy), sizeof copy, alignof(void *));
    }
    body->~Body();
  }

  void launchClosure(detail::Site &site, const Shape &shape, const void *body, size_t size,
                     size_t alignment);
  void launchKernel(const kernel &object, const Shape &shape);
  void launchId(const kernel_id &id, const Shape &shape);
  void hostTask(std::function<void(const interop_handle &)> task);
  void setConstant(std::uint64_t key, const void *value, size_t size);
  /// Null if it was not set.
  const void *constant(std::uint64_t key) const;
  /// The table that `findConstant` reads. Null if no constant was set.
  const std::uint64_t *constantsOnDevice();
  /// The device's address of a copy, which lasts until the command is over.
  const void *copyToDevice(const void *bytes, size_t size, size_t alignment);
  void fillWith(void *to, const void *pattern, size_t size, size_t count);
  /// The same, before the command's own action.
  void fillFirst(void *to, const void *pattern, size_t size, size_t count);
  void copyGlobal(const detail::GlobalRange &global, void *to, const void *from);

  detail::Command &state_;
};

} // namespace sycl
