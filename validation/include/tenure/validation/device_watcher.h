// What the mock tells a checker that stands in front of it, about what no offload call shows.
#pragma once

#include "tenure/mock_code.h"

#include <functional>
#include <memory>
#include <span>
#include <string>

namespace tenure::validation {

/// Follows one run of a kernel, on the thread that runs it, until it is destroyed. That of a kernel
/// which is not instrumented is told nothing.
class KernelWatcher {
public:
  virtual ~KernelWatcher() = default;

  /// Sets the group's `check` and `checker`. The object may have served an earlier group, and then
  /// keeps that one's local memory.
  virtual void beginGroup(on_device::MockGroup & /*group*/) {}
  virtual void addLocalMemory(std::span<std::byte> /*memory*/) {}
  /// The group is the running one from now on.
  virtual void resumeGroup(const on_device::MockGroup & /*group*/) {}
  /// The work-item's own memory is its `frame`, and the stack below `stackTop`.
  virtual void resumeItem(unsigned /*linearId*/, const void * /*stackTop*/,
                          std::span<const std::byte> /*frame*/) {}
  /// The running work-item stands for this index of a range from now on.
  virtual void takeIndex(std::uint64_t /*index*/) {}
  /// The work-items that wait among the `count` from `first` on are let go.
  virtual void passBarrier(unsigned /*first*/, unsigned /*count*/, bool /*wholeGroup*/) {}
  /// The running work-item has failed an assert.
  virtual void abandonItem() {}
  /// Every work-item waits for something outside the kernel.
  virtual void giveWay() {}
};

/// Follows one piece of queued work. One of these is called when that runs.
class WorkWatcher {
public:
  virtual ~WorkWatcher() = default;

  /// `from` is null for a fill.
  virtual void transfer(void *to, const void *from, std::size_t size) = 0;
  virtual void call(const std::function<void()> &hostFunction) = 0;
  /// `kernel` is null if the image does not describe it.
  virtual std::unique_ptr<KernelWatcher> launch(const on_device::KernelDescription *kernel) = 0;
};

/// Each method is called inside the offload call that it is about.
class DeviceWatcher {
public:
  /// The mock keeps so many bytes unused on each side of an allocation.
  static constexpr std::size_t redZone = 256;
  /// The drop-in mock's function that takes a `DeviceWatcher *`.
  static constexpr const char *symbol = "tenureWatchDevices";

  /// How the paths begin from which images are to be loaded, so that reports can read their lines.
  virtual const std::string &imagePrefix() const = 0;
  /// An instrumented image has this device global. Such an image is never unmapped.
  virtual void addGlobal(std::span<std::byte> global) = 0;
  virtual void describe(const on_device::KernelDescription &kernel) = 0;
  /// `written` is what a copy or a fill will write. Null if the work is of no interest.
  virtual std::shared_ptr<WorkWatcher> enqueue(std::span<const std::byte> written) = 0;

protected:
  ~DeviceWatcher() = default;
};

} // namespace tenure::validation
