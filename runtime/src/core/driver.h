#pragma once

#include "core/fork.h"
#include "tenure/offload.h"

#include <atomic>
#include <functional>
#include <list>
#include <mutex>
#include <utility>

namespace tenure::core {

template <class Handle> class Managed;

/// A started `Offload`, and the list of everything made with it. The list is what lets `close`
/// release, in order, objects whose owners are statics that have not been destroyed yet.
class Driver {
public:
  /// The right to call the `Offload` and to touch its memory. `close` waits for every permit.
  class Permit {
  public:
    explicit Permit(Driver *driver) : driver_(driver) {}
    Permit(const Permit &) = delete;
    Permit &operator=(const Permit &) = delete;
    ~Permit();

    explicit operator bool() const { return driver_ != nullptr; }
    Offload *operator->() const { return driver_->offload_.get(); }
    Offload &operator*() const { return *driver_->offload_; }

  private:
    Driver *driver_;
  };

  explicit Driver(const std::function<std::shared_ptr<Offload>()> &start);
  Driver(const Driver &) = delete;
  Driver &operator=(const Driver &) = delete;
  ~Driver() { close(); }

  const std::vector<DeviceInfo> &devices() const { return devices_; }

  /// Throws after `close`, and in a forked child.
  Permit enter();
  /// Gives an empty permit where `enter` would throw.
  Permit tryEnter() noexcept { return Permit(admit() ? this : nullptr); }

  /// A permit that writes to no memory that queues share. Each queue has one, which one thread at a
  /// time takes by setting `taken`, and `close` takes for good. The other bits are the queue's own.
  using Seat = std::atomic<std::uint8_t>;
  static constexpr std::uint8_t taken = 1;
  /// For a thread that has a seat. Null from the start of `close`, so that no call succeeds after
  /// another was refused; the seat, not this load, is what `close` waits for.
  Offload *seated() const {
    return (permits_.load(std::memory_order_relaxed) & closed) == 0 ? offload_.get() : nullptr;
  }

  /// Owns the handle that `make(permit)` returns, or throws that it cannot `action`. Nothing can
  /// fail once the handle exists, so `make` must do nothing after its offload call.
  /// `giveBack`, if given, is called instead of the destroy call.
  template <class Handle, class Make>
  Managed<Handle> own(ContextHandle context, std::string_view action, const Make &make,
                      std::function<void()> giveBack = {}) {
    std::list<Owned> node;
    node.emplace_back(Handle::kind, nullptr, context, std::move(giveBack));
    const Permit permit = enter();
    const Handle handle = check(Result<Handle>(make(permit)), action);
    const auto entry = node.begin();
    entry->address = handle.address;
    const std::scoped_lock lock(mutex_);
    owned_.splice(owned_.end(), node);
    return {*this, handle, entry};
  }

  /// Waits for all work, destroys what is still owned, and shuts the `Offload` down.
  void close() noexcept;

private:
  template <class Handle> friend class Managed;

  struct Owned {
    HandleKind kind;
    void *address;
    ContextHandle context;
    std::function<void()> giveBack;
    Seat seat = 0;
  };
  using Entry = std::list<Owned>::iterator;

  void release(Entry entry) noexcept;
  void destroy(const Owned &object) noexcept;
  bool admit() noexcept;
  void leave() noexcept;

  static constexpr std::uint32_t closed = 1U << 31;

  const unsigned bornAt_ = forkDepth;
  std::shared_ptr<Offload> offload_;
  std::vector<DeviceInfo> devices_;
  /// The number of permits, and the `closed` bit.
  std::atomic<std::uint32_t> permits_ = 0;
  std::mutex mutex_;
  std::list<Owned> owned_;
};

/// The one owner of an offload object. Its driver must outlive it.
template <class Handle> class Managed {
public:
  Managed() = default;
  Managed(Managed &&other) noexcept { *this = std::move(other); }
  Managed &operator=(Managed &&other) noexcept {
    reset();
    driver_ = other.driver_;
    entry_ = other.entry_;
    handle_ = std::exchange(other.handle_, {});
    return *this;
  }
  ~Managed() { reset(); }

  Handle get() const { return handle_; }
  /// It lasts until `reset`, even if the driver closes first.
  Driver::Seat &seat() const
    requires(Handle::kind == HandleKind::Queue)
  {
    return entry_->seat;
  }

  /// Tries the destroy call once. Whether or not that works, this is null afterwards.
  void reset() noexcept {
    if (std::exchange(handle_, {}))
      driver_->release(entry_);
  }

private:
  friend class Driver;
  Managed(Driver &driver, Handle handle, Driver::Entry entry)
      : driver_(&driver), handle_(handle), entry_(entry) {}

  Driver *driver_ = nullptr;
  Handle handle_;
  Driver::Entry entry_;
};

} // namespace tenure::core
