// The interpreter's steps that change nothing: questions, and calls that must be refused.
#include "step_interpreter.h"

#include "sides.h"

#include <fmt/core.h>

#include <algorithm>

namespace tenure::executor {

void StepInterpreter::noteKernels(Index step, std::span<const std::string> names) {
  std::vector<Index> &kernels = parts_.seen[step].kernels;
  for (const std::string &name : names)
    kernels.push_back(parts_.audit.symbolNamed(name));
  std::ranges::sort(kernels);
}

void StepInterpreter::inspect(Index step) {
  using Kind = model::ObjectKind;
  const model::Action &maker = parts_.script.actions[parts_.script.actions[step].uses[0]];
  if (maker.made == Kind::Memory)
    return inspectMemory(step);
  const Object &object = used(step, 0);
  Subject::Facts facts = inSubject([&] {
    if (maker.made == Kind::Context)
      return subject_->inspectContext(object, maker.device);
    if (maker.made == Kind::Queue)
      return subject_->inspectQueue(object);
    if (maker.made == Kind::Id)
      return subject_->inspectSite(object);
    if (maker.made == Kind::Kernel)
      return subject_->inspectKernel(object, maker.device);
    return subject_->inspectBundle(object, maker.made == Kind::ExecutableBundle);
  });
  model::Observation &seen = parts_.seen[step];
  noteKernels(step, facts.kernels);
  seen.linkable = facts.linkable;
  for (const auto &[kind, handle] : facts.handles)
    if (!parts_.interceptor
             .labelOf(parts_.adapter != nullptr ? parts_.adapter->behind(handle) : handle)
             .starts_with(kind))
      seen.objection = fmt::format("the native {} of {} is none", kind, maker.step.made);
  if (facts.largestGroup == 0)
    seen.objection = fmt::format("kernel {} is said to allow no work-item", maker.step.made);
  inSubject([&] { std::exchange(facts, {}); });
}

void StepInterpreter::inspectMemory(Index step) {
  const Index made = parts_.script.actions[step].uses[0];
  const model::Action &maker = parts_.script.actions[made];
  const Object &context = used(step, 0);
  const auto *start = static_cast<const std::byte *>(memory_.at(made).address);
  constexpr std::size_t size = sizeof(model::Words);
  for (const std::size_t offset : {std::size_t{0}, size - 1, size}) {
    const std::optional<Allocation> found =
        inSubject([&] { return subject_->allocation(context, start + offset); });
    bool right = !found || (offset == size && found->start == start + size);
    if (offset < size && !maker.makesPageable())
      right = found && found->start == start && found->size == size &&
              found->kind == kindOf(maker) && found->device == maker.device;
    if (!right)
      parts_.seen[step].objection = fmt::format(
          "the context is wrong about the allocation at byte {} of {}", offset, maker.step.made);
  }
}

void StepInterpreter::list(Index step) {
  std::vector<std::string> names = inSubject([&] { return subject_->registeredKernels(); });
  noteKernels(step, names);
  if (!std::ranges::is_sorted(names))
    parts_.seen[step].objection = "the kernels are not listed by name";
  const auto rename = [&](Snapshot &snapshot) {
    for (Snapshot::Symbol &symbol : snapshot.symbols)
      if (const Index known = parts_.audit.symbolNamed(symbol.name); known != model::none)
        symbol.name = parts_.script.symbols[known].name;
    for (Snapshot::Library &library : snapshot.libraries)
      library.name = parts_.audit.libraryName(library.id);
  };
  inSubject([&] { names = subject_->sharedNames(rename); });
  parts_.seen[step].sharedNames = names;
  inSubject([&] { std::exchange(names, {}); });
}

void StepInterpreter::misuse(Index step) {
  const model::Action &action = parts_.script.actions[step];
  const Object &context = used(step, 0);
  const Object &queue = used(step, 1);
  Subject &subject = *subject_;
  auto *const start = static_cast<std::byte *>(memory_.at(action.uses[0]).address);
  void *const own = parts_.seen[step].words.data();
  constexpr std::size_t size = sizeof(model::Words);
  static constexpr std::array<std::byte, 4> word{};
  const auto mustRefuse = [&](std::string_view what, const auto &call) {
    try {
      inSubject(call);
    } catch (const Error &) {
      return;
    }
    parts_.seen[step].objection = fmt::format("{} was accepted", what);
  };
  const auto allocate = [&](std::size_t bytes, std::size_t alignment) {
    if (subject.allocate(context, MemoryKind::Device, bytes, action.device, alignment) == nullptr)
      throw Error(Errc::OutOfResources, "the allocation gave null");
  };
  if (!parts_.script.actions[action.uses[0]].makesPageable()) {
    mustRefuse("a fill past the end", [&] { subject.fill(queue, start + 4, word, size); });
    mustRefuse("a copy to past the end", [&] { subject.copyMemory(queue, start + 1, own, size); });
    mustRefuse("a copy from past the end",
               [&] { subject.copyMemory(queue, own, start + 1, size); });
  }
  mustRefuse("a fill with part of a pattern", [&] { subject.fill(queue, start, word, size - 2); });
  mustRefuse("a fill with no pattern", [&] { subject.fill(queue, start, {}, size); });
  mustRefuse("a fill of null", [&] { subject.fill(queue, nullptr, word, size); });
  mustRefuse("a copy from null", [&] { subject.copyMemory(queue, start, nullptr, size); });
  mustRefuse("an allocation of no bytes", [&] { allocate(0, 4096); });
  mustRefuse("an allocation of all bytes", [&] { allocate(SIZE_MAX, 4096); });
  mustRefuse("an alignment of 3", [&] { allocate(size, 3); });
  mustRefuse("a free inside an allocation", [&] { subject.free(context, start + 1); });
  mustRefuse("a kernel with no handles", [&] { subject.adopt(context, {}, action.device); });
  mustRefuse("a link of nothing", [&] { subject.link({}); });
  // These are no mistakes, and have nothing to do.
  inSubject([&] {
    subject.copyMemory(queue, nullptr, nullptr, 0);
    subject.fill(queue, nullptr, word, 0);
    subject.free(context, nullptr);
  });
}

} // namespace tenure::executor
