#pragma once

#include "tenure/runtime.h"

#include <stdexcept>

namespace tenure::executor {

/// The buffers of a subject with a command graph. Their elements are words.
class BufferSubject {
public:
  using Object = std::shared_ptr<void>;
  using Words = std::span<std::uint32_t>;
  /// Either pointer may be null.
  struct Memory {
    std::uint32_t *over;
    bool isConstant;
    std::uint32_t *finalData;
  };
  /// With a `count` of 0, it is the whole buffer.
  struct Part {
    const Object &buffer;
    std::size_t first, count;
  };
  /// A command's queue, and the events that it depends on.
  struct Place {
    const Object &queue;
    std::span<const Object *const> after;
  };

  virtual Object buffer(std::size_t words, Memory memory) = 0;
  virtual Object slice(const Part &part) = 0;
  /// These four return an event. With `keeping`, the command may read and write the whole buffer.
  virtual Object store(const Place &place, const Part &to, std::uint32_t value, bool keeping) = 0;
  virtual Object peek(const Place &place, const Part &from, std::uint32_t *to) = 0;
  virtual Object move(const Place &place, const Part &from, const Part &to) = 0;
  virtual Object visit(const Place &place, const Part &part, bool writes,
                       std::function<void(Words)> task) = 0;
  /// Sets `words` to what the accessor reaches.
  virtual Object hostAccessor(const Part &part, bool writes, bool noInit, Words &words) = 0;

protected:
  ~BufferSubject() = default;
};

/// What a subject with a command graph adds. Its library defines `tenureSubjectHasGraph`, and
/// starts its threads with `std::thread`, which it detaches.
class GraphSubject {
public:
  using Object = std::shared_ptr<void>;
  struct Mode {
    bool concurrent, inOrder;
  };

  /// A queue's handler, for each error.
  using OnError = std::function<void(const std::exception_ptr &)>;

  /// Keeps the offload layer's context alive, and nothing else of `context`.
  virtual Object keepContext(const Object &context) = 0;
  virtual Object graphQueue(const Object &context, std::size_t device, Mode mode,
                            const OnError &onError) = 0;
  /// These two return an event.
  virtual Object hostTask(const Object &queue, std::span<const Object *const> after,
                          std::function<void()> task) = 0;
  virtual Object transfer(const Object &queue, std::span<const Object *const> after,
                          std::uint32_t &to, const std::uint32_t &from) = 0;
  /// Waits for a queue or an event, and has its errors handled.
  virtual void join(const Object &object, bool isQueue) = 0;
  virtual BufferSubject &buffers() = 0;

protected:
  ~GraphSubject() = default;
};

/// The runtime under test, as the executor drives it. It lives in a shared library of its own,
/// compiled with scheduling points, so that a patched runtime can take its place.
///
/// This interface changes with the harness: build both from one source tree.
class Subject {
public:
  /// A handle of any kind. Only the subject may release one, through `drop`.
  using Object = std::shared_ptr<void>;

  /// What a handle says of itself.
  struct Facts {
    std::vector<std::string> kernels;
    /// The offload layer's handles behind it, each with the name of its kind.
    std::vector<std::pair<std::string_view, const void *>> handles;
    std::optional<bool> linkable;
    std::optional<std::size_t> largestGroup;
  };

  virtual ~Subject() = default;

  virtual void registerLibrary(const void *start, std::size_t size) = 0;
  virtual void unregisterLibrary(const void *start) = 0;
  virtual std::optional<LibraryId> library(const void *start) = 0;
  virtual Object callSite(std::string_view kernel, LibraryId library) = 0;

  virtual Object context(std::span<const std::size_t> devices) = 0;
  /// Sets `id` as soon as the context exists, even if this then throws.
  virtual Object defaultContext(std::size_t device, ContextId &id) = 0;
  virtual ContextId idOf(const Object &context) = 0;
  virtual std::pair<ContextHandle, DeviceHandle> native(const Object &context,
                                                        std::size_t device) = 0;
  virtual Object queue(const Object &context, std::size_t device) = 0;

  virtual void launch(const Object &queue, const Object &site, const Launch &launch) = 0;
  virtual void launchKernel(const Object &queue, const Object &kernel, const Launch &launch) = 0;
  /// The kernel that a launch of `site` would run.
  virtual Object prepare(const Object &queue, const Object &site) = 0;
  virtual void write(const Object &queue, Global global, std::size_t offset,
                     const std::uint32_t &value) = 0;
  virtual void read(const Object &queue, Global global, std::size_t offset,
                    std::uint32_t &value) = 0;
  virtual void wait(const Object &queue) = 0;
  virtual void checkAsserts(const Object &queue) = 0;

  /// It may fail by returning null.
  virtual void *allocate(const Object &context, MemoryKind kind, std::size_t size,
                         std::size_t device, std::size_t alignment) = 0;
  virtual std::optional<Allocation> allocation(const Object &context, const void *pointer) = 0;
  virtual void free(const Object &context, void *memory) = 0;
  virtual void fill(const Object &queue, void *to, std::span<const std::byte> pattern,
                    std::size_t size) = 0;
  virtual void copyMemory(const Object &queue, void *to, const void *from, std::size_t size) = 0;
  virtual void call(const Object &queue, std::function<void()> callback) = 0;

  /// The work queued so far. It holds the queue.
  virtual Object event(const Object &queue) = 0;
  /// A failed assert may stay with the queue.
  virtual void waitForEvent(const Object &event) = 0;
  virtual bool finished(const Object &event) = 0;
  virtual void await(const Object &queue, const Object &event) = 0;

  virtual Object bundle(const Object &context, const Object &site, std::size_t device) = 0;
  virtual Object compile(const Object &context, const Source &source, std::size_t device) = 0;
  virtual Object build(const Object &bundle) = 0;
  virtual Object link(std::span<const Object *const> bundles) = 0;
  virtual Object kernel(const Object &bundle, std::string_view name) = 0;
  virtual Object adopt(const Object &context, const NativeKernel &kernel, std::size_t device) = 0;

  virtual std::vector<std::string> registeredKernels() = 0;
  /// `describeSharedNames` of a snapshot whose names `rename` has changed.
  virtual std::vector<std::string> sharedNames(const std::function<void(Snapshot &)> &rename) = 0;
  virtual Facts inspectContext(const Object &context, std::size_t device) = 0;
  virtual Facts inspectQueue(const Object &queue) = 0;
  virtual Facts inspectSite(const Object &site) = 0;
  virtual Facts inspectBundle(const Object &bundle, bool built) = 0;
  virtual Facts inspectKernel(const Object &kernel, std::size_t device) = 0;

  /// SYCL's kernels do, because one can be asked for its context.
  virtual bool kernelsHoldTheirContext() const { return false; }
  virtual GraphSubject *graph() { return nullptr; }

  virtual Object copy(const Object &object) = 0;
  virtual void drop(Object &object) = 0;
  virtual void shutDown() = 0;
  virtual Snapshot snapshot() = 0;
};

/// A subject with no more than tenure/subject.h can say. No scenario that asks for more is run on
/// it.
class BasicSubject : public Subject {
  [[noreturn]] static void lacks() { throw std::logic_error("the subject has no such step"); }

  // clang-format off
  std::pair<ContextHandle, DeviceHandle> native(const Object &, std::size_t) final { lacks(); }
  void launchKernel(const Object &, const Object &, const Launch &) final { lacks(); }
  void write(const Object &, Global, std::size_t, const std::uint32_t &) final { lacks(); }
  void read(const Object &, Global, std::size_t, std::uint32_t &) final { lacks(); }
  void call(const Object &, std::function<void()>) final { lacks(); }
  bool finished(const Object &) final { lacks(); }
  Object bundle(const Object &, const Object &, std::size_t) final { lacks(); }
  Object compile(const Object &, const Source &, std::size_t) final { lacks(); }
  Object build(const Object &) final { lacks(); }
  Object link(std::span<const Object *const>) final { lacks(); }
  Object kernel(const Object &, std::string_view) final { lacks(); }
  Object adopt(const Object &, const NativeKernel &, std::size_t) final { lacks(); }
  Object defaultContext(std::size_t, ContextId &) final { lacks(); }
  Object prepare(const Object &, const Object &) final { lacks(); }
  void checkAsserts(const Object &) final { lacks(); }
  std::optional<Allocation> allocation(const Object &, const void *) final { lacks(); }
  std::vector<std::string> registeredKernels() final { lacks(); }
  std::vector<std::string> sharedNames(const std::function<void(Snapshot &)> &) final { lacks(); }
  Facts inspectContext(const Object &, std::size_t) final { lacks(); }
  Facts inspectQueue(const Object &) final { lacks(); }
  Facts inspectSite(const Object &) final { lacks(); }
  Facts inspectBundle(const Object &, bool) final { lacks(); }
  Facts inspectKernel(const Object &, std::size_t) final { lacks(); }
  // clang-format on
};

} // namespace tenure::executor

/// What a subject's library defines. While the result lives, the C entry points lead to it.
extern "C" TENURE_API tenure::executor::Subject *
tenureMakeSubject(const tenure::Runtime::Options &options);

/// What it also defines if it is to run over the liboffload adapter. It calls `startLiboffload`.
extern "C" TENURE_API void tenureStartAdapter(const char *liboffload,
                                              std::shared_ptr<tenure::Offload> &started);
