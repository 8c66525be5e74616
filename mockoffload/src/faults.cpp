#include "tenure/mock/faults.h"

namespace tenure::mock {
namespace {

/// Injected errors are told from others by this address.
constexpr std::array injectedDetails = std::to_array("injected failure");

} // namespace

bool Faults::injected(Status status) { return status.details == injectedDetails.data(); }

bool Faults::failsAllocation() {
  const std::scoped_lock lock(mutex_);
  return injector_.decide(Op::New) != Fault::None;
}

bool Faults::hasLostDevice() {
  const std::scoped_lock lock(mutex_);
  return injector_.hasLostDevice();
}

bool Faults::isLost(DeviceHandle device) {
  const std::scoped_lock lock(mutex_);
  return injector_.isLost(device.address);
}

void Faults::recover() {
  const std::scoped_lock lock(mutex_);
  injector_.recover();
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
  switch (injector_.decide(call.op, device)) {
  case Fault::None:
    break;
  case Fault::Unknown:
    return {Errc::Unknown, injectedDetails.data()};
  case Fault::LostDevice:
    return {Errc::DeviceLost, injectedDetails.data()};
  case Fault::OutOfResources:
  case Fault::Lasting:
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
