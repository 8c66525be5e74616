#pragma once

#include "tenure/context.h"

namespace tenure {

namespace core {
class RuntimeState;
} // namespace core

/// The registry of device images, and the caches of every context made from it. All of it, and
/// every handle that it gives out, may be used from any thread.
class TENURE_API Runtime {
public:
  struct Options {
    /// Returns an initialised `Offload`, which the runtime shuts down. It is called when a device
    /// is first needed, never by registration; racing threads may each call it.
    std::function<std::shared_ptr<Offload>()> start;
    std::shared_ptr<Toolchain> toolchain;
    CachePolicy cache;
    /// Takes the errors that have no caller to throw to: a registration refused at a C entry point,
    /// a failed assert on a dropped queue. If empty, they are printed to standard error. It must
    /// not throw.
    std::function<void(const std::exception &)> report;
  };

  explicit Runtime(Options options);
  /// With the system's toolchain and no limit on the cache.
  explicit Runtime(std::shared_ptr<Offload> offload);
  Runtime(const Runtime &) = delete;
  Runtime &operator=(const Runtime &) = delete;
  ~Runtime();

  /// The runtime behind the C entry points: a `Scope`'s, or else the process's own, which the
  /// `TENURE_*` variables set up and which shuts down at exit.
  static Runtime &current();

  /// Points the C entry points at another runtime. Scopes nest, and must not begin or end while
  /// another thread loads or unloads a library.
  class TENURE_API Scope {
  public:
    explicit Scope(Runtime &runtime);
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;
    ~Scope();

  private:
    Runtime *outer_;
  };

  /// Registers all of a fat binary's images, or throws and registers none. The binary, in either
  /// form, must stay mapped until it is unregistered.
  LibraryId registerLibrary(const void *start, std::size_t size);
  /// Does not wait for the device. An address that is not registered is ignored.
  void unregisterLibrary(const void *start) noexcept;
  /// The library that is registered at `start` now, if any.
  std::optional<LibraryId> library(const void *start) const;

  /// Throws `NotFound` if no registered image has the name.
  KernelId kernelId(std::string_view name) const;
  /// Those of all registered images, by name.
  std::vector<KernelId> kernelIds() const;

  const std::vector<DeviceInfo> &devices() const;
  /// Whether the device has double precision. True if its driver does not say.
  bool hasDoubles(std::size_t device) const;
  Context createContext(std::span<const std::size_t> devices) const;
  /// The context of all the devices of `device`'s platform. The runtime holds it until shutdown, so
  /// its allocations outlive the library that made them.
  Context defaultContext(std::size_t device) const;

  Snapshot snapshot() const;

  /// Waits for all work, destroys every offload object, even those that users still hold, and shuts
  /// the offload layer down. From then on destructors do nothing and device operations throw.
  void shutDown() noexcept;

private:
  friend struct Access;
  std::shared_ptr<core::RuntimeState> state_;
};

} // namespace tenure

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): LLVM's names.
/// What a library's constructor and destructor call. LLVM 22 passes a descriptor and no size.
extern "C" TENURE_API void __sycl_register_lib(const void *start, std::size_t size) noexcept;
extern "C" TENURE_API void __sycl_unregister_lib(const void *start, std::size_t size) noexcept;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
