// The interpreter's steps on libraries, kernels and device globals.
#include "step_interpreter.h"

#include "sides.h"

namespace tenure::executor {
namespace {

using model::Action;
using model::Verb;

} // namespace

void StepInterpreter::load(Index step) {
  const Index index = parts_.script.actions[step].library;
  Loaded &library = loaded_[index];
  const LoaderLock lock(parts_.state.scheduler);
  parts_.seen[step].began = now();
  const void *start = libraries_->open(index);
  if (const std::string &refusal = parts_.seen[step].error; !refusal.empty()) {
    // A constructor cannot fail, so the library is loaded all the same, and its user closes it.
    if (inSubject([&] { return subject_->library(start); }))
      parts_.state.fatal({model::Rule::StaleSymbol, "a refused library stays registered", {}});
    libraries_->close(index);
    throw Error(Errc::InvalidBinary, refusal);
  }
  library.id = inSubject([&] { return subject_->library(start); });
  if (!library.id)
    parts_.state.fatal({model::Rule::LostSymbol, "a loaded library is not registered", {}});
  library.open = true;
  for (auto &[kernel, site] : std::exchange(library.callSites, {}))
    drop(site);
  parts_.audit.loaded(*library.id, index);
  parts_.seen[step].ended = now();
}

void StepInterpreter::unload(Index step) {
  const Index index = parts_.script.actions[step].library;
  const LoaderLock lock(parts_.state.scheduler);
  parts_.seen[step].began = now();
  loaded_[index].open = false;
  libraries_->close(index);
  parts_.seen[step].ended = now();
}

/// A library's own call site is made once, like a static, and shared by every thread.
Subject::Object StepInterpreter::callSite(Index step) {
  const Action &action = parts_.script.actions[step];
  const std::string &name = parts_.audit.linkName(action.symbol);
  if (action.library == model::none)
    return inSubject([&] { return subject_->callSite(name, LibraryId::Any); });
  Loaded &library = loaded_[action.library];
  if (!library.callSites.contains(action.symbol)) {
    Held made{*subject_, inSubject([&] { return subject_->callSite(name, library.id.value()); })};
    if (const auto [site, first] =
            library.callSites.try_emplace(action.symbol, std::move(made.object));
        first)
      handOver(&site->second);
  }
  const Object &site = library.callSites.at(action.symbol);
  takeOver(&site);
  return inSubject([&] { return subject_->copy(site); });
}

void StepInterpreter::launch(Index step) {
  const Action &action = parts_.script.actions[step];
  void *const result = action.step.verb == Verb::Compute ? memory_.at(action.uses[0]).address
                                                         : &parts_.seen[step].result;
  const std::uint32_t input = model::probe::input(step, action.step.flag);
  const std::array arguments{Argument::of(result), Argument::of(model::probe::spare),
                             Argument::of(input)};
  const Launch launch{.arguments = arguments, .localMemory = model::probe::localMemory};
  const bool held = action.step.verb == Verb::Run;
  const Object &queue = used(step, action.uses.size() - 1);
  const Held site{*subject_, held ? nullptr : callSite(step)};
  const Object &what = held ? used(step, 0) : site.object;
  const bool built =
      held && parts_.script.actions[action.uses[0]].made == model::ObjectKind::Kernel;
  inSubject([&] {
    built ? subject_->launchKernel(queue, what, launch) : subject_->launch(queue, what, launch);
  });
}

void StepInterpreter::copyGlobal(Index step) {
  const Action &action = parts_.script.actions[step];
  const Object &queue = used(step, 0);
  const Global global{parts_.audit.linkName(action.symbol),
                      action.library == model::none ? LibraryId::Any
                                                    : loaded_[action.library].id.value()};
  // A range that is past the end starts inside the global, or else beyond it.
  const std::size_t offset = action.step.flag ? 1 + (step % 2 * sizeof(std::uint32_t)) : 0;
  inSubject([&] {
    action.step.verb == Verb::Write
        ? subject_->write(queue, global, offset, action.step.number)
        : subject_->read(queue, global, offset, parts_.seen[step].value);
  });
}

Subject::Object StepInterpreter::link(Index step) {
  const std::vector<const Object *> bundles = allUsed(step);
  return inSubject([&] { return subject_->link(bundles); });
}

Subject::Object StepInterpreter::adopt(Index step) {
  const Action &action = parts_.script.actions[step];
  const Object &context = used(step, 0);
  Offload &offload = parts_.offload;
  const auto [nativeContext, device] =
      inSubject([&] { return subject_->native(context, action.device); });
  const std::string code =
      parts_.state.builder.code(parts_.script, parts_.script.images[action.image]);
  NativeKernel kernel{
      parts_.audit.linkName(action.symbol),
      check(offload.createProgram(nativeContext, device, code), "build a native program"),
      {},
      {}};
  const auto destroy = [&offload, program = kernel.program] {
    std::ignore = offload.destroyProgram(program);
  };
  try {
    kernel.symbol =
        check(offload.getSymbol(kernel.program, kernel.name.c_str(), SymbolKind::Kernel),
              "find a native kernel");
    if (action.step.flag)
      kernel.giveBack = destroy;
    return inSubject([&] { return subject_->adopt(context, kernel, action.device); });
  } catch (...) {
    destroy();
    parts_.interceptor.discountFree(action.context);
    throw;
  }
}

} // namespace tenure::executor
