#pragma once

#include "core/program_cache.h"
#include "core/registry.h"
#include "tenure/runtime.h"

#include <condition_variable>

namespace tenure::core {

class ContextState;

/// Work that a layer above runs on the host, and that may still use the devices.
class HostWork {
public:
  virtual ~HostWork() = default;
  /// Called as the runtime shuts down, while the devices still work.
  virtual void finish() noexcept = 0;
};

/// What a runtime's contexts share. They hold it, so it can outlive the `Runtime`, shut down.
///
/// One lock guards the registry and the program cache together, so that no cache entry can be added
/// for an image that is leaving. Warm launches do not take it. It is never held across an offload
/// call, a tool, or the destruction of a program. A kernel record's lock may be taken under it.
class RuntimeState {
public:
  using Lock = std::unique_lock<std::mutex>;

  explicit RuntimeState(Runtime::Options options) : options(std::move(options)) {}

  /// Throws in a forked child, where the lock may belong to a thread that is gone.
  Lock lock();
  /// Whether this is a forked child of the process that started the devices.
  bool inherited() const noexcept {
    if (forkDepth == createdAtDepth_)
      return false;
    const unsigned started = startedAtDepth_.load(std::memory_order_relaxed);
    return started != never && started != forkDepth;
  }
  /// To be held across a fork, so that the child does not find it held by a thread that it lacks.
  std::mutex &forkGuard() { return mutex_; }

  /// Starts the offload layer if nobody has. Throws after `shutDown`.
  std::shared_ptr<Driver> driver();
  /// Throws after `shutDown`. The caller holds the lock.
  void checkRunning() const;
  void shutDown() noexcept;
  /// What the process's exit handler calls.
  void exit() noexcept;
  void unregister(const void *address) noexcept;
  void report(const std::exception &error) const noexcept;

  /// Notes a use of `program`, if a limit makes the order of uses matter.
  void touch(const Program &program) noexcept {
    if (options.cache.limited())
      program.lastUse.store(uses_.fetch_add(1, std::memory_order_relaxed) + 1,
                            std::memory_order_relaxed);
  }

  const Runtime::Options options;
  /// Whether this is the process's own runtime. It is set before another thread can see it.
  bool endsWithProcess = false;

  // Guarded by the lock.
  Registry registry;
  ProgramCache cache;
  std::set<ContextId> contexts;
  /// By platform. Each refers back to this object, and `shutDown` breaks the cycle.
  std::map<std::string, std::shared_ptr<ContextState>> defaultContexts;
  std::uint64_t lastId = 0;
  /// Notified when a slot that was being built is finished or removed.
  std::condition_variable slotChanged;
  /// Set once.
  std::shared_ptr<HostWork> hostWork;

private:
  static constexpr unsigned never = ~0U;

  std::mutex mutex_;
  std::shared_ptr<Driver> driver_;
  bool stopped_ = false;
  const unsigned createdAtDepth_ = forkDepth;
  std::atomic<unsigned> startedAtDepth_ = never;
  std::atomic<std::uint64_t> uses_ = 0;
};

} // namespace tenure::core
