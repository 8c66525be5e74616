#pragma once

#include "core/exit.h"
#include "core/fork.h"
#include "tenure/offload.h"

#include <atomic>
#include <functional>
#include <list>
#include <mutex>
#include <utility>

namespace tenure::core {

template <class Handle> class UniqueHandle;

/// A started `Offload`, and the list of everything made with it. The list is what lets `close`
/// release, in order, objects whose owners are statics that have not been destroyed yet.
class Driver {
public:
  /// Must be held to call the `Offload` or to touch its memory. `close` waits until no guard is
  /// left, and none can be taken afterwards.
  class CallGuard {
  public:
    explicit CallGuard(Driver *driver) : driver_(driver) {}
    CallGuard(const CallGuard &) = delete;
    CallGuard &operator=(const CallGuard &) = delete;
    ~CallGuard();

    explicit operator bool() const { return driver_ != nullptr; }
    Offload *operator->() const { return driver_->offload_.get(); }
    Offload &operator*() const { return *driver_->offload_; }

  private:
    Driver *driver_;
    [[no_unique_address]] InDriver calling_;
  };

  explicit Driver(const std::function<std::shared_ptr<Offload>()> &start);
  Driver(const Driver &) = delete;
  Driver &operator=(const Driver &) = delete;
  ~Driver() { close(); }

  const std::vector<DeviceInfo> &devices() const { return devices_; }

  /// The answer of `query(OffloadQueries &)`, or `otherwise` if the driver does not say.
  template <class Answer, class Query>
  Answer ask(std::string_view action, const Answer &otherwise, const Query &query) {
    const CallGuard guard = enter();
    auto *queries = sideInterfaceOf<OffloadQueries>(*guard);
    if (queries == nullptr)
      return otherwise;
    const Result<Answer> result = query(*queries);
    return result.status.code == Errc::Unsupported ? otherwise : check(result, action);
  }

  /// Throws after `close`, and in a forked child.
  CallGuard enter();
  /// Returns an empty guard where `enter` would throw.
  CallGuard tryEnter() noexcept { return CallGuard(tryAddGuard() ? this : nullptr); }

  /// Each queue has a try-lock, taken by setting the bit `locked`. Holding it serves as a
  /// `CallGuard` without writing to the count that all queues share, because `close` takes every
  /// queue's lock and never releases it. The queue may use the other bits.
  using QueueLock = std::atomic<std::uint8_t>;
  static constexpr std::uint8_t locked = 1;
  /// For a thread that holds a `QueueLock`. Null once `close` has begun, so that no call succeeds
  /// after another was refused. The load can be relaxed, because `close` waits for the lock.
  Offload *offloadIfOpen() const {
    return (guards_.load(std::memory_order_relaxed) & closed) == 0 ? offload_.get() : nullptr;
  }

  /// Takes ownership of the handle that `make(guard)` returns, or throws "cannot <action>". Nothing
  /// may fail once the handle exists, so `make` must do nothing after its offload call. If
  /// `giveBack` is given, it is called in place of the destroy call.
  template <class Handle, class Make>
  UniqueHandle<Handle> own(ContextHandle context, std::string_view action, const Make &make,
                           std::function<void()> giveBack = {}) {
    std::list<Owned> node;
    node.emplace_back(Handle::kind, nullptr, context, std::move(giveBack));
    const CallGuard guard = enter();
    const Handle handle = check(Result<Handle>(make(guard)), action);
    const auto entry = node.begin();
    entry->address = handle.address;
    const std::scoped_lock lock(mutex_);
    owned_.splice(owned_.end(), node);
    return {*this, handle, entry};
  }

  /// Waits for all work, destroys what is still owned, and shuts the `Offload` down.
  void close() noexcept;
  /// Refuses all later calls, and neither waits nor destroys: for an exit from inside a call.
  void abandon() noexcept;
  /// Whether `close` is done with waiting for the work; and a wait for that, which returns the
  /// result of its wait for `queue`. Call that only after a guard was refused.
  bool drained() const { return drained_.load(std::memory_order_acquire) != 0; }
  Status awaitDrained(const UniqueHandle<QueueHandle> &queue) const;

private:
  template <class Handle> friend class UniqueHandle;

  struct Owned {
    HandleKind kind;
    void *address;
    ContextHandle context;
    std::function<void()> giveBack;
    QueueLock queueLock = 0;
    /// Of `close`'s wait for a queue. Setting `drained_` releases it.
    Errc drainError = Errc::Success;
  };
  using Entry = std::list<Owned>::iterator;

  void release(Entry entry) noexcept;
  void destroy(const Owned &object) noexcept;
  bool tryAddGuard() noexcept;
  void removeGuard() noexcept;

  static constexpr std::uint32_t closed = 1U << 31;

  const unsigned createdAtDepth_ = forkDepth;
  std::shared_ptr<Offload> offload_;
  std::vector<DeviceInfo> devices_;
  /// The number of live `CallGuard`s, and the `closed` bit.
  std::atomic<std::uint32_t> guards_ = 0;
  std::atomic<std::uint32_t> drained_ = 0;
  std::mutex mutex_;
  std::list<Owned> owned_;
};

/// The one owner of an offload object. Its driver must outlive it.
template <class Handle> class UniqueHandle {
public:
  UniqueHandle() = default;
  UniqueHandle(UniqueHandle &&other) noexcept { *this = std::move(other); }
  UniqueHandle &operator=(UniqueHandle &&other) noexcept {
    reset();
    driver_ = other.driver_;
    entry_ = other.entry_;
    handle_ = std::exchange(other.handle_, {});
    return *this;
  }
  ~UniqueHandle() { reset(); }

  Handle get() const { return handle_; }
  /// It lasts until `reset`, even if the driver closes first.
  Driver::QueueLock &queueLock() const
    requires(Handle::kind == HandleKind::Queue)
  {
    return entry_->queueLock;
  }

  /// Tries the destroy call once. Whether or not that works, this is null afterwards.
  void reset() noexcept {
    if (std::exchange(handle_, {}))
      driver_->release(entry_);
  }

private:
  friend class Driver;
  UniqueHandle(Driver &driver, Handle handle, Driver::Entry entry)
      : driver_(&driver), handle_(handle), entry_(entry) {}

  Driver *driver_ = nullptr;
  Handle handle_;
  Driver::Entry entry_;
};

} // namespace tenure::core
