#pragma once

#include "tenure/mock/chooser.h"
#include "tenure/mock/layer.h"
#include "tenure/validation/fault_injector.h"

#include <mutex>
#include <unordered_map>

namespace tenure::mock {

/// Fails the calls that the `Chooser` says to. A failed call does not reach the layer below.
class Faults final : public Layer {
public:
  Faults(Offload &inner, Chooser &chooser) : Layer(inner), injector_(chooser) {}

  /// Whether a host allocation is to fail now.
  bool failsAllocation();
  /// Ends the lasting failures. A lost device stays lost.
  void recover();
  bool hasLostDevice();
  bool isLost(DeviceHandle device);

  static bool injected(Status status);

private:
  Status around(Call &call, const Next &next) override;
  void *deviceOf(const Call &call) const;

  std::mutex mutex_;
  validation::FaultInjector injector_;
  /// The device of each handle.
  std::unordered_map<void *, void *> devices_;
};

} // namespace tenure::mock
