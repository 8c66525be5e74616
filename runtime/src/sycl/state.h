// What SYCL's handles point to, and the bridge between the core's errors and SYCL's.
#pragma once

#include "sycl/async_errors.h"
#include "sycl/kernel_needs.h"
#include "sycl/tenure/kernel.h"
#include "tenure/runtime.h"
#include "tenure/work_item.h"

#include <map>

namespace sycl::detail {

struct ContextState {
  ContextState(tenure::Context core, std::vector<device> devices, async_handler onError = {})
      : core(std::move(core)), devices(std::move(devices)),
        errors(onError ? std::make_shared<ContextErrors>(std::move(onError)) : nullptr) {}
  ContextState(const ContextState &) = delete;
  ContextState &operator=(const ContextState &) = delete;
  ~ContextState() {
    if (errors)
      errors->orphans.deliverOrPrint();
  }

  tenure::Context core;
  std::vector<device> devices;
  /// Null if it has no handler.
  std::shared_ptr<ContextErrors> errors;
};

struct KernelName {
  tenure::CallSite site;
  std::shared_ptr<const KernelNeeds> needs;
};

/// The values of the specialization constants that were set, by key.
struct Constants {
  void set(std::uint64_t key, const void *value, size_t size);
  /// Null if it was not set.
  const void *find(std::uint64_t key) const;

  std::map<std::uint64_t, std::vector<std::uint64_t>> words;
};

struct KernelState {
  context in;
  std::vector<std::pair<size_t, tenure::Kernel>> byDevice;
  std::optional<Bundle> bundle;
  std::shared_ptr<const KernelNeeds> needs;

  /// Throws unless the kernel was built for `target`.
  const tenure::Kernel &on(const device &target) const;
};

inline size_t indexOf(const device &target) { return Access::state(target); }
inline const tenure::Context &coreOf(const context &in) { return Access::state(in)->core; }
const tenure::DeviceInfo &infoOf(const device &target);

/// SPIR-V code has an array of a fixed size for it (tenure/work_item.h).
inline std::uint64_t localMemoryOf(const tenure::DeviceInfo &info) {
  const bool fixed = info.target.family() == tenure::Family::SpirV;
  return std::min(info.facts.localMemory, fixed ? tenure::on_device::spirVLocalMemory : UINT64_MAX);
}

/// Throws unless `target` is one of the context's devices.
void checkMember(const context &in, const device &target);

kernel_id idFor(tenure::CallSite site);
/// The id that `site` stands for. It lasts until the site's library unloads.
const kernel_id &resolve(Site &site);
kernel kernelIn(const Bundle &bundle, const std::string &name);
Constants constantsOf(const Bundle &bundle);

[[noreturn]] void translate(const tenure::Error &error);

/// Every call into the core goes through this.
template <class Call> decltype(auto) guarded(const Call &call) {
  try {
    return call();
  } catch (const tenure::Error &error) {
    translate(error);
  }
}

} // namespace sycl::detail
