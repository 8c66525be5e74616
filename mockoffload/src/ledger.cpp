#include "tenure/mock/ledger.h"

#include "tenure/mock/mock.h"
#include "tenure/validation/validator.h"

#include <bit>

namespace tenure::mock {
namespace {

using validation::Address;
using validation::CallRecord;
using validation::Effect;
using validation::HandleTracker;
using validation::Ref;

Address addressOf(const void *pointer) { return std::bit_cast<Address>(pointer); }

void addHandles(const Call &call, const HandleTracker &tracker, CallRecord &record) {
  // A caller may have got its devices without this ledger, so an unknown one is no mistake.
  const auto addDevice = [&](const void *device) {
    if (const Ref known = tracker.find(addressOf(device));
        known && known->kind == HandleKind::Device)
      record.handles.push_back({HandleKind::Device, known->address, {}});
  };
  for (const DeviceHandle device : call.devices)
    addDevice(device.address);
  for (const std::optional<HandleKind> kind : infoOf(call.op).parameters)
    if (kind == HandleKind::Device)
      addDevice(call.device);
    else if (kind)
      record.handles.push_back({*kind, addressOf(handleOf(call, *kind)), {}});
}

void addPointers(const Call &call, const HandleTracker &tracker, const Mock *devices,
                 CallRecord &record) {
  const auto add = [&](Address pointer) {
    tracker.addPointer(record, pointer, [&](const validation::Object &freed) {
      return freed.kind == HandleKind::Memory && devices != nullptr &&
             devices->reserves(std::bit_cast<const void *>(pointer));
    });
  };
  for (const void *pointer : {call.memory, call.source})
    if (pointer != nullptr)
      add(addressOf(pointer));
  if (call.launch != nullptr)
    for (const Argument &argument : call.launch->arguments)
      validation::forEachWord(argument.data, argument.size, add);
}

} // namespace

Ledger::Ledger(Offload &inner, Report report)
    : Ledger(
          inner,
          [report = std::move(report)](const model::Violation &violation) {
            report(violation);
            return false;
          },
          nullptr) {}

Ledger::Ledger(Offload &inner, SuppressingReport report, const Mock *devices)
    : Layer(inner), devices_(devices),
      validator_(new validation::Validator(std::move(report), {.oneLeak = true})) {}

Ledger::~Ledger() = default;

Status Ledger::around(Call &call, const Next &next) {
  const validation::CallInfo &info = infoOf(call.op);
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the names are literals.
  CallRecord record{.site = {name(call.op).data()},
                    .effect = info.effect,
                    .kind = info.kind,
                    .device = addressOf(call.device),
                    .deviceOnly = call.deviceMemory};
  std::unique_lock lock(mutex_);
  addHandles(call, validator_->tracker(), record);
  addPointers(call, validator_->tracker(), devices_, record);
  if (!validator_->begin(record))
    return {Errc::InvalidHandle, "the call breaks a lifetime rule"};
  if (const Ref &context = record.destroyed(); context && context->refusedChildren != 0)
    return {}; // The layer below still has objects in it.
  lock.unlock();
  const Status status = next();
  record.ok = status.ok();
  record.answer = call.answer;
  record.deviceLost = status.code == Errc::DeviceLost;
  record.made = addressOf(call.made);
  record.size = call.size;
  lock.lock();
  validator_->end(record);
  for (const DeviceInfo &device : call.listed) {
    CallRecord listed{.site = record.site,
                      .effect = Effect::Create,
                      .kind = HandleKind::Device,
                      .ok = true,
                      .made = addressOf(device.handle.address)};
    validator_->end(listed);
  }
  return status;
}

void Ledger::close() {
  const std::scoped_lock lock(mutex_);
  validator_->checkShutDown();
}

std::size_t Ledger::livePrograms() const {
  const std::scoped_lock lock(mutex_);
  return validator_->tracker().livePrograms();
}

Ref Ledger::find(const void *handle) const {
  const std::scoped_lock lock(mutex_);
  return validator_->tracker().find(addressOf(handle));
}

bool Ledger::isLive(ProgramHandle program) const {
  const std::scoped_lock lock(mutex_);
  const Ref object = validator_->tracker().find(addressOf(program.address));
  return object && object->kind == HandleKind::Program && !object->isDestroyed();
}

std::shared_ptr<const std::uint64_t> Ledger::frees(ContextHandle context) const {
  const Ref object = find(context.address);
  return object ? std::shared_ptr<const std::uint64_t>(object, &object->frees) : nullptr;
}

const std::uint64_t *Ledger::freedOnFailedWait(const void *handle) const {
  const std::scoped_lock lock(mutex_);
  const Ref object = validator_->tracker().find(addressOf(handle));
  return object && object->destroyedOnFailedWait && object->context ? &object->context->frees
                                                                    : nullptr;
}

std::string Ledger::labelOf(const void *handle) const {
  const Ref object = find(handle);
  return object ? object->label() : "";
}

} // namespace tenure::mock
