#pragma once

#include "tenure/validation/device_watcher.h"

namespace tenure::mock {

/// Null unless the checker stands in front of this library. It is set before the first call.
inline validation::DeviceWatcher *watcher = nullptr;

inline std::shared_ptr<validation::WorkWatcher> watchWork(const void *written = nullptr,
                                                          std::size_t size = 0) {
  return watcher != nullptr ? watcher->enqueue({static_cast<const std::byte *>(written), size})
                            : nullptr;
}

} // namespace tenure::mock
