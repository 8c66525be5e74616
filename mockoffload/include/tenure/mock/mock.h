#pragma once

#include "tenure/mock/chooser.h"
#include "tenure/offload.h"

namespace tenure::mock {

/// Devices that pose as GPUs. Each takes or refuses images as the GPU
/// would, and also takes x86-64 images, which it really runs, and light ones (`light_image.h`).
///
/// It survives misuse, answering with an error; to have misuse named, put a `Ledger` in front.
class Mock : public Offload {
public:
  struct Options {
    /// Says when work completes and which addresses are reused; it must outlive the mock. Without
    /// one, a thread of the mock's runs the work, and addresses are reused at once, as by a driver.
    Chooser *chooser = nullptr;
    /// How many programs each device has room for.
    std::size_t capacity = SIZE_MAX;
    /// The GPUs to pose as. If there are none, the four of a scenario (`model::devices`).
    std::vector<Target> devices = {};
  };

  static std::unique_ptr<Mock> create(Options options);

  /// Runs all queued work, unseen by the layers in front.
  virtual void finishWork() = 0;
  /// Makes every later call fail, as liboffload's do late in exit and in a forked child.
  virtual void stop() noexcept = 0;
  /// Whether `address` is in an allocation, or in a freed one that the host cannot have got since.
  virtual bool reserves(const void * /*address*/) const { return false; }

  /// Whether `status` is that of a build that found no room, however the device classified it.
  static bool foundNoRoom(Status status);
  /// Whether it is that of a launch of real GPU code, which the mock loads but cannot run.
  static bool cannotRun(Status status);
};

} // namespace tenure::mock
