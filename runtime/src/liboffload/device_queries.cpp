#include "liboffload/device_queries.h"

#include "base/text.h"
#include "liboffload/cuda_driver.h"

#include <bit>

namespace tenure::liboffload {
namespace {

void require(ol_result_t result, const char *call) {
  if (const Status status = translate(result); !status.ok())
    fail(status.code, call, " failed: ", status.details);
}

/// Returns whether the plugin has the query.
bool answered(ol_result_t result, const char *call) {
  if (result != OL_SUCCESS &&
      (translate(result).code == Errc::Unsupported || result->Code == OL_ERRC_INVALID_ENUMERATION))
    return false;
  require(result, call);
  return true;
}

} // namespace

template <class Value> void DeviceQueries::read(ol_device_info_t what, Value &value) const {
  answered(ol_.olGetDeviceInfo(device_, what, sizeof value, &value), "olGetDeviceInfo");
}

ol_platform_backend_t DeviceQueries::backend() const {
  ol_platform_handle_t platform = nullptr;
  ol_platform_backend_t backend = OL_PLATFORM_BACKEND_UNKNOWN;
  require(ol_.olGetDeviceInfo(device_, OL_DEVICE_INFO_PLATFORM, sizeof(void *),
                              static_cast<void *>(&platform)),
          "olGetDeviceInfo");
  require(ol_.olGetPlatformInfo(platform, OL_PLATFORM_INFO_BACKEND, sizeof backend, &backend),
          "olGetPlatformInfo");
  return backend;
}

DeviceInfo DeviceQueries::describe(ol_platform_backend_t backend, int cudaOrdinal) const {
  DeviceInfo info{.handle = {device_}, .name = text(OL_DEVICE_INFO_NAME)};
  if (backend == OL_PLATFORM_BACKEND_CUDA) {
    info.platform = "CUDA";
    info.target = {"nvptx64-nvidia-cuda", cudaArch(cudaOrdinal)};
  } else if (backend == OL_PLATFORM_BACKEND_AMDGPU) {
    info.platform = "AMDGPU"; // The name is the HSA agent's, which is its architecture.
    info.target = {"amdgcn-amd-amdhsa", info.name.starts_with("gfx") ? info.name : ""};
  } else {
    info.platform = "Level Zero";
    info.target = Target::named("spirv64");
  }
  info.compileTarget = info.target;
  info.facts = facts(info.target);
  // The mock's devices only pose as GPUs, and end their names with the one they pose as.
  if (info.facts.vendor == "tenure") {
    info.target = Target::named(info.name.substr(info.name.rfind(' ') + 1));
    info.compileTarget = Target::named("x86_64");
    info.facts.subGroupSize = info.target.subGroupSize();
  }
  // On trunk, a context's devices must also have one driver.
  std::uint32_t driver = 0;
  if (ol_.trunk)
    read(std::bit_cast<ol_device_info_t>(trunk::OL_DEVICE_INFO_DRIVER_ID), driver);
  if (driver != 0)
    info.platform += concat(" ", driver);
  return info;
}

bool DeviceQueries::hasDoubles() const {
  bool supported = true;
  ol_device_fp_capability_flags_t capabilities = ~0U;
  if (ol_.trunk)
    read(std::bit_cast<ol_device_info_t>(trunk::OL_DEVICE_INFO_DOUBLE_FP_SUPPORT), supported);
  else if (ol_.since23)
    read(std::bit_cast<ol_device_info_t>(llvm23::OL_DEVICE_INFO_DOUBLE_FP_SUPPORT), supported);
  else
    read(OL_DEVICE_INFO_DOUBLE_FP_CONFIG, capabilities);
  return supported && capabilities != 0;
}

std::string DeviceQueries::text(ol_device_info_t what) const {
  std::size_t size = 0;
  if (!answered(ol_.olGetDeviceInfoSize(device_, what, &size), "olGetDeviceInfoSize") || size == 0)
    return "";
  std::vector<char> text(size + 1);
  require(ol_.olGetDeviceInfo(device_, what, size, text.data()), "olGetDeviceInfo");
  return text.data();
}

DeviceFacts DeviceQueries::facts(const Target &target) const {
  // Device code is compiled for one sub-group size, whichever others the device has.
  DeviceFacts facts{.vendor = text(OL_DEVICE_INFO_VENDOR),
                    .driverVersion = text(OL_DEVICE_INFO_DRIVER_VERSION),
                    .subGroupSize = target.subGroupSize()};
  read(OL_DEVICE_INFO_VENDOR_ID, facts.vendorId);
  read(OL_DEVICE_INFO_NUM_COMPUTE_UNITS, facts.computeUnits);
  read(OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY, facts.megahertz);
  read(OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE, facts.groupSize);
  read(OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION, facts.groupSizes);
  read(OL_DEVICE_INFO_GLOBAL_MEM_SIZE, facts.memory);
  read(OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE, facts.largestAllocation);
  read(OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE, facts.localMemory);
  return facts;
}

} // namespace tenure::liboffload
