#pragma once

#include "tenure/kernel.h"

#include <functional>

namespace tenure {

namespace core {
class QueueState;
} // namespace core

/// The work that a queue had at one moment. It holds the queue, and no offload object: the driver
/// is asked about the whole queue, unless this work was already seen to finish.
class TENURE_API Event {
public:
  /// As `Queue::wait`, but a failed assert stays with the queue.
  void wait() const;
  /// Does not block. Throws if the driver cannot be asked.
  bool finished() const;

  friend bool operator==(const Event &, const Event &) = default;

private:
  friend class Queue;
  Event(std::shared_ptr<core::QueueState> queue, std::uint64_t ticket)
      : queue_(std::move(queue)), ticket_(ticket) {}
  std::shared_ptr<core::QueueState> queue_;
  std::uint64_t ticket_;
};

/// An in-order queue on one device. Copies name the same queue, which holds its context. Dropping
/// the last copy does not wait for its work, unless that also ends the context.
class TENURE_API Queue {
public:
  /// Builds the kernel's image first if this context and device have no program for it. Returns
  /// a `mark` that covers the launch.
  std::uint64_t launch(const CallSite &site, const Launch &launch) const;
  std::uint64_t launch(const Kernel &kernel, const Launch &launch) const;
  /// What a launch of `site` would run now.
  Kernel kernel(const CallSite &site) const;

  /// The host bytes must stay valid until the queue has been waited for. `write` may read them at
  /// once.
  void write(const Global &global, std::size_t offset, std::span<const std::byte> from) const;
  void read(const Global &global, std::size_t offset, std::span<std::byte> to) const;

  /// Each side is in an allocation of the context, or else in the host's own memory. Work that
  /// involves no device is done by a host callback. A copy from the host's own memory to a device
  /// may first wait for the queue, because drivers read such memory when they are called.
  void copy(void *to, const void *from, std::size_t size) const;
  /// `size` is a multiple of the pattern's.
  void fill(void *to, std::span<const std::byte> pattern, std::size_t size) const;
  /// Runs `callback` after the earlier work, perhaps on a thread of the driver's. It must not
  /// throw, call the runtime or own one of its handles. It is destroyed when it is seen to have
  /// run.
  void call(std::function<void()> callback) const;

  Event event() const { return event(mark()); }
  /// A number for the work queued so far, and the event for such a number.
  std::uint64_t mark() const;
  Event event(std::uint64_t mark) const;
  /// Holds later work back until `event` is finished. For an event of another context, this waits.
  void waitFor(const Event &event) const;

  /// Waits for the work queued so far. Throws `AssertFailed`, once, if an assert in it failed.
  void wait() const;
  /// Throws `AssertFailed`, once, if an assert failed in work that was seen to finish.
  void checkAsserts() const;

  QueueHandle native() const;

private:
  friend struct Access;
  explicit Queue(std::shared_ptr<core::QueueState> state) : state_(std::move(state)) {}
  std::shared_ptr<core::QueueState> state_;
};

} // namespace tenure
