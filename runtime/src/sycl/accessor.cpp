// Accessors, and the actions of a handler that take them.
#include "base/text.h"
#include "sycl/command_dispatcher.h"

namespace sycl::detail {
namespace {

using Requirement = Requirements::Requirement;

thread_local const Capture *captureOfThisThread = nullptr;

Requirement &requirementFor(handler &group, const AccessorState &accessor) {
  Command &command = Access::state(group);
  return command.requirements().add(accessor, *command.queue);
}

void *acquireOnHost(AccessorState &accessor) {
  Storage &storage = *accessor.storage;
  accessor.access.emplace(storage, accessor.buffer, accessor.writes).wait();
  storage.finishCopies();
  if (!accessor.writes)
    accessor.onHost = storage.constantWith(accessor.span);
  if (!accessor.onHost) {
    accessor.onHost = storage.onHost();
    if (!accessor.discards)
      storage.update(*accessor.onHost, accessor.span);
  }
  if (accessor.writes)
    storage.markWritten(*accessor.onHost, accessor.span, {});
  return accessor.onHost->at(accessor.span.begin);
}

/// One side of a copy or a fill.
struct Operand {
  /// An accessor that has no buffer has no elements.
  Operand(handler &group, const AccessorHandle &handle) : accessor(AccessorState::of(handle)) {
    if (accessor == nullptr)
      return;
    if (accessor->onHost)
      raise(errc::invalid, "a copy or a fill needs an accessor whose target is the device");
    first = static_cast<std::byte *>(requirementFor(group, *accessor).address());
    size = bytesIn(accessor->region);
    runs = runsOf(accessor->region);
  }
  Operand(void *memory, size_t size)
      : first(static_cast<std::byte *>(memory)), size(size), runs{{0, size}} {
    if (memory == nullptr && size != 0)
      raise(errc::invalid, "cannot copy through a null pointer");
  }

  /// The action reads none of its old value.
  void overwrite(handler &group) const {
    if (accessor != nullptr && !accessor->hasGaps())
      requirementFor(group, *accessor).discards = true;
  }

  const AccessorState *accessor = nullptr;
  std::byte *first = nullptr;
  size_t size = 0;
  std::vector<ByteRange> runs;
};

size_t bytesOf(const AccessorHandle &handle) {
  const AccessorState *accessor = AccessorState::of(handle);
  return accessor != nullptr ? bytesIn(accessor->region) : 0;
}

/// A copy for each stretch that has no gap on either side.
Command::Copies copiesBetween(Operand from, Operand to) {
  Command::Copies copies;
  auto source = from.runs.begin();
  auto target = to.runs.begin();
  for (size_t left = from.size; left != 0;) {
    const size_t size = std::min(source->size(), target->size());
    copies.push_back({to.first + target->begin, from.first + source->begin, size});
    left -= size;
    source->begin += size;
    target->begin += size;
    if (source->size() == 0)
      ++source;
    if (target->size() == 0)
      ++target;
  }
  return copies;
}

} // namespace

AccessorState::AccessorState(const BufferState &of, const Region &region, access_mode mode,
                             bool noInit)
    : storage(of.storage), region(region), buffer(of.bytes), span(spanOf(region, buffer.begin)),
      writes(mode != access_mode::read), discards((noInit || mode == access_mode::discard_write ||
                                                   mode == access_mode::discard_read_write) &&
                                                  !hasGaps()) {
  if (noInit && !writes)
    raise(errc::invalid, "an accessor that only reads cannot have no_init");
}

AccessorHandle::AccessorHandle(const std::shared_ptr<BufferState> &of, const Region &region,
                               access_mode mode, target where, handler *group,
                               const property_list &properties) {
  if (!of)
    raise(errc::invalid, "the accessor's buffer was moved from");
  const bool uninitialized = properties.has_property<property::no_init>();
  const auto accessor = llvm::makeIntrusiveRefCnt<AccessorState>(*of, region, mode, uninitialized);
  if (where == target::host_buffer && group == nullptr) {
    accessor->kept = of;
    first = acquireOnHost(*accessor);
  } else {
    if (where == target::host_buffer || where == target::host_task) {
      accessor->onHost = accessor->storage->onHost();
      first = accessor->onHost->at(accessor->span.begin);
    }
    if (group != nullptr) {
      Requirement &requirement = requirementFor(*group, *accessor);
      requirement.required = true;
      first = requirement.address();
    } else {
      bits = placeholder;
    }
  }
  if (accessor->writes && !accessor->storage->mayHaveChanged)
    accessor->storage->mayHaveChanged = true;
  accessor->Retain();
  bits |= reinterpret_cast<std::uintptr_t>(accessor.get()) | (uninitialized ? noInit : 0);
}

AccessorHandle::AccessorHandle(const AccessorHandle &other) : first(other.first), bits(other.bits) {
  const AccessorState *accessor = AccessorState::of(other);
  if (accessor == nullptr)
    return;
  if (const Capture *capture = captureOfThisThread; capture != nullptr && !accessor->access) {
    // One of an earlier command group may be left in a function object, and not be used.
    if ((bits & placeholder) != 0 ||
        Access::state(capture->group_).requirements().find(*accessor) != nullptr)
      first = requirementFor(capture->group_, *accessor).address();
    if (capture->kind_ == Capture::Kind::Kernel) {
      bits &= flags;
      return;
    }
  }
  accessor->Retain();
}

void AccessorHandle::release() const noexcept { AccessorState::of(*this)->Release(); }

Capture::Capture(handler &group, Kind kind)
    : group_(group), kind_(kind), outer_(captureOfThisThread) {
  if (Command &command = Access::state(group); kind != Kind::Kernel) {
    command.checkHasNoAction();
    Requirements &requirements = command.requirements(); // It may capture a buffer, if no accessor.
    if (kind == Kind::HostTask)
      requirements.moveToHost();
  }
  captureOfThisThread = this;
}

Capture::~Capture() { captureOfThisThread = outer_; }

void require(handler &group, const AccessorHandle &used) {
  if (const AccessorState *accessor = AccessorState::of(used);
      accessor != nullptr && !accessor->access)
    requirementFor(group, *accessor).required = true;
}

void *addressIn(handler &group, const AccessorHandle &used) {
  const AccessorState *accessor = AccessorState::of(used);
  return accessor != nullptr ? requirementFor(group, *accessor).address() : nullptr;
}

void copyElements(handler &group, const CopySide &from, const CopySide &to) {
  Command &command = Access::state(group);
  command.checkHasNoAction();
  const auto operand = [&](const CopySide &side, const CopySide &other) {
    return side.accessor != nullptr ? Operand(group, *side.accessor)
                                    : Operand(side.memory, bytesOf(*other.accessor));
  };
  const Operand source = operand(from, to);
  const Operand target = operand(to, from);
  if (target.size < source.size)
    raise(errc::invalid,
          tenure::concat("cannot copy ", source.size, " bytes to an accessor of ", target.size));
  command.action = copiesBetween(source, target);
  command.requirements().userMemory = from.owner ? from.owner : to.owner;
  if (target.accessor == source.accessor)
    return;
  if (target.size == source.size)
    target.overwrite(group);
  if (source.accessor != nullptr && !source.accessor->discards) // Whatever its mode allows.
    requirementFor(group, *source.accessor).writes = false;
}

void fillElements(handler &group, const AccessorHandle &to, const void *pattern) {
  Command &command = Access::state(group);
  command.checkHasNoAction();
  const Operand target(group, to);
  const auto *bytes = static_cast<const std::byte *>(pattern);
  for (const ByteRange &run : target.runs)
    command.first.push_back(
        {target.first + run.begin, {bytes, bytes + target.accessor->region.element}, run.size()});
  if (target.runs.empty()) {
    command.action = Command::Copy();
    return;
  }
  command.action = std::move(command.first.back());
  command.first.pop_back();
  target.overwrite(group);
}

void updateHost(handler &group, const AccessorHandle &used) {
  Command &command = Access::state(group);
  command.checkHasNoAction();
  if (const AccessorState *accessor = AccessorState::of(used)) {
    Requirement &requirement = requirementFor(group, *accessor);
    requirement.replica = accessor->storage->onHost();
    requirement.discards = requirement.writes = false;
  }
  command.action = Command::HostTask([](const interop_handle & /*handles*/) {});
}

void *nativeMemory(const AccessorHandle &used) {
  const AccessorState *accessor = AccessorState::of(used);
  Requirements *requirements = currentTask().requirements;
  const Requirement *found =
      accessor != nullptr && requirements != nullptr ? requirements->find(*accessor) : nullptr;
  if (found == nullptr || !found->replica->onDevice())
    raise(errc::invalid, "the accessor is not a device accessor of this host task");
  return found->replica->at(accessor->buffer.begin);
}

} // namespace sycl::detail
