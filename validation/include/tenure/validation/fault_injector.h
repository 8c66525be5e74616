// Installed for tenure/mock/faults.h. It is not public itself.
#pragma once

#include "tenure/validation/chooser.h"

#include <bitset>
#include <unordered_set>

namespace tenure::validation {

/// Decides which operations fail. It asks a `Chooser`, and remembers the faults that last. The
/// caller serialises its use.
class FaultInjector {
public:
  explicit FaultInjector(Chooser &chooser) : chooser_(chooser) {}

  /// `op` is a call or a host allocation. Only a call that names its `device` can lose it.
  Fault decide(Op op, const void *device = nullptr);
  /// Ends the lasting failures. A lost device stays lost.
  void recover() { lasting_.reset(); }
  bool hasLostDevice() const { return !lost_.empty(); }
  bool isLost(const void *device) const { return lost_.contains(device); }

private:
  Chooser &chooser_;
  std::bitset<opNames.size()> lasting_;
  std::unordered_set<const void *> lost_;
};

} // namespace tenure::validation
