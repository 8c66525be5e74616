#pragma once

#include "liboffload/library.h"
#include "tenure/offload.h"

namespace tenure::liboffload {

/// Asks liboffload about one device. A query that the device's plugin does not have leaves its
/// answer zero or empty. Any other failure is thrown as an `Error` that names the call.
class DeviceQueries {
public:
  DeviceQueries(const Library &ol, ol_device_handle_t device) : ol_(ol), device_(device) {}

  ol_platform_backend_t backend() const;
  /// For a GPU. `cudaOrdinal` counts the CUDA devices before it.
  DeviceInfo describe(ol_platform_backend_t backend, int cudaOrdinal) const;
  bool hasDoubles() const;

private:
  template <class Value> void read(ol_device_info_t what, Value &value) const;
  std::string text(ol_device_info_t what) const;
  DeviceFacts facts(const Target &target) const;

  const Library &ol_;
  ol_device_handle_t device_;
};

} // namespace tenure::liboffload
