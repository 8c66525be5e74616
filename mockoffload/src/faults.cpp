#include "tenure/mock/faults.h"

namespace tenure::mock {
namespace {

/// Injected errors are told from others by this address.
constexpr std::array injectedDetails = std::to_array("injected failure");

constexpr std::uint64_t bit(Fault fault) { return 1U << static_cast<unsigned>(fault); }

constexpr std::uint64_t exhaustion = bit(Fault::OutOfResources) | bit(Fault::Lasting);

} // namespace

bool Faults::injected(Status status) { return status.details == injectedDetails.data(); }

Fault Faults::decide(Op op, void *device, std::uint64_t faults) {
  if (device != nullptr && lost_.contains(device))
    return Fault::LostDevice;
  if (lasting_[static_cast<std::size_t>(op)])
    return Fault::Lasting;
  const auto fault =
      static_cast<Fault>(chooser_.choose({Topic::Fault, op, bit(Fault::None) | faults}));
  if (fault == Fault::Lasting)
    lasting_.set(static_cast<std::size_t>(op));
  if (fault == Fault::LostDevice)
    lost_.insert(device);
  return fault;
}

bool Faults::failsAllocation() {
  const std::scoped_lock lock(mutex_);
  return decide(Op::New, nullptr, exhaustion) != Fault::None;
}

bool Faults::hasLostDevice() {
  const std::scoped_lock lock(mutex_);
  return !lost_.empty();
}

void Faults::recover() {
  const std::scoped_lock lock(mutex_);
  lasting_.reset();
}

void *Faults::deviceOf(const Call &call) const {
  if (call.device != nullptr)
    return call.device;
  const auto known = devices_.find(call.queue != nullptr ? call.queue : call.object);
  return known == devices_.end() ? nullptr : known->second;
}

Status Faults::around(Call &call, const Next &next) {
  std::unique_lock lock(mutex_);
  void *device = deviceOf(call);
  const std::uint64_t loss = device != nullptr ? bit(Fault::LostDevice) : 0;
  switch (decide(call.op, device, exhaustion | bit(Fault::Unknown) | loss)) {
  case Fault::None:
    break;
  case Fault::Unknown:
    return {Errc::Unknown, injectedDetails.data()};
  case Fault::LostDevice:
    return {Errc::DeviceLost, injectedDetails.data()};
  default:
    return {Errc::OutOfResources, injectedDetails.data()};
  }
  lock.unlock();
  const Status status = next();
  if (call.made != nullptr) {
    lock.lock();
    devices_[call.made] = device;
  }
  return status;
}

} // namespace tenure::mock
