#include "tenure/validation/fault_injector.h"

namespace tenure::validation {

Fault FaultInjector::decide(Op op, const void *device) {
  if (device != nullptr && lost_.contains(device))
    return Fault::LostDevice;
  if (lasting_[static_cast<std::size_t>(op)])
    return Fault::Lasting;
  const auto bit = [](Fault fault) { return 1U << static_cast<unsigned>(fault); };
  const std::uint64_t answers = bit(Fault::None) | bit(Fault::OutOfResources) |
                                bit(Fault::Lasting) | (isCall(op) ? bit(Fault::Unknown) : 0) |
                                (device != nullptr ? bit(Fault::LostDevice) : 0);
  const auto fault = static_cast<Fault>(chooser_.choose({Topic::Fault, op, answers}));
  if (fault == Fault::Lasting)
    lasting_.set(static_cast<std::size_t>(op));
  if (fault == Fault::LostDevice)
    lost_.insert(device);
  return fault;
}

} // namespace tenure::validation
