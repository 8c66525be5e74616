#pragma once

#include "tenure/mock/chooser.h"
#include "tenure/mock/layer.h"

#include <bitset>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

namespace tenure::mock {

/// Fails the calls that the `Chooser` says to. A failed call does not reach the layer below.
class Faults final : public Layer {
public:
  Faults(Offload &inner, Chooser &chooser) : Layer(inner), chooser_(chooser) {}

  /// Whether a host allocation is to fail now.
  bool failsAllocation();
  /// Ends the lasting failures. A lost device stays lost.
  void recover();
  bool hasLostDevice();

  static bool injected(Status status);

private:
  Status around(Call &call, const Next &next) override;
  Fault decide(Op op, void *device, std::uint64_t faults);
  void *deviceOf(const Call &call) const;

  Chooser &chooser_;
  std::mutex mutex_;
  std::bitset<opNames.size()> lasting_;
  std::unordered_map<void *, void *> devices_;
  std::unordered_set<void *> lost_;
};

} // namespace tenure::mock
