#pragma once

#include "tenure/offload.h"

#include <atomic>

namespace tenure::liboffload {

/// Fills on one NVIDIA device of one context. With a pattern that is not of 1, 2 or 4 bytes,
/// liboffload makes a strided pass for each word of the pattern, and is 500 times slower.
class FillKernel {
public:
  FillKernel(Offload &offload, ContextHandle context, DeviceHandle device)
      : device(device), offload_(offload), context_(context) {}

  /// Whether the fill is valid, and the driver would be slow at it.
  static bool suits(std::size_t patternSize, std::size_t size);
  /// Builds the kernel on the first call. If that fails, the caller is to use the driver's fill.
  bool ready();
  /// As `Offload::fill`, once `ready`.
  Status fill(QueueHandle queue, void *to, std::span<const std::byte> pattern,
              std::size_t size) const;
  /// Call it after the context's work, and before the context is destroyed.
  void release();

  const DeviceHandle device;

private:
  struct Arguments;
  Status launch(QueueHandle queue, const Arguments &arguments) const;

  Offload &offload_;
  const ContextHandle context_;
  /// The thread that sets the symbol owns the program, and only `release` reads that.
  std::atomic<void *> symbol_ = nullptr;
  ProgramHandle program_;
  std::atomic<bool> refused_ = false;
};

} // namespace tenure::liboffload
