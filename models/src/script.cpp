#include "tenure/models/script.h"

#include "mistake.h"

namespace tenure::model {
namespace {

std::string_view describe(ObjectKind kind) {
  constexpr auto names =
      std::to_array<std::string_view>({"a context", "a queue", "a kernel id", "an unbuilt bundle",
                                       "a built bundle", "a kernel", "an allocation", "an event"});
  return names[static_cast<std::size_t>(kind)];
}

} // namespace

void Script::loadOrUnload(Action &action) {
  const Step &step = action.step;
  const bool loads = step.verb == Verb::Load;
  LibraryName &name = library(step.library);
  const bool othersCall = action.thread != 0 && name.callersBlock == action.block &&
                          (name.callers & ~(1ULL << (action.thread - 1))) != 0;
  if (name.change.racesWith(action))
    mistake("only one thread of a block may load and unload {}", step.library);
  if (loads && othersCall)
    mistake("another thread runs code of {}, so this one cannot load it", step.library);
  if (name.loaded == loads)
    mistake("{} is {} loaded", step.library, loads ? "already" : "not");
  name.loaded = loads;
  name.everLoaded = true;
  name.change = {action.block, action.thread};
  if (loads)
    name.load = name.change;
  action.library = name.library;
}

void Script::call(Action &action, SymbolKind kind) {
  const Step &step = action.step;
  action.symbol = symbol(kind, step.symbol, false);
  if (step.library.empty())
    return;
  LibraryName &name = library(step.library);
  if (name.load.racesWith(action))
    mistake("another thread loads {}, so this one cannot run its code", step.library);
  if (action.thread != 0) {
    if (std::exchange(name.callersBlock, action.block) != action.block)
      name.callers = 0;
    name.callers |= 1ULL << (action.thread - 1);
  }
  action.library = name.library;
}

Index Script::use(Action &action, std::size_t position, std::initializer_list<ObjectKind> kinds) {
  const std::string &name = action.step.uses.at(position);
  const std::string_view wanted = kinds.size() == 0 ? "an object" : describe(*kinds.begin());
  const auto found = objectNames_.find(name);
  if (found == objectNames_.end())
    mistake("expected {}, but nothing above makes {}", wanted, name);
  auto &[object, dropped, drop, firstUse, freed] = found->second;
  const Action &maker = actions[object];
  // Each thread has its own copy of what it uses, so another thread's drop does not concern it.
  if (dropped && (letsGo(action.step.verb) || freed || !drop.racesWith(action)))
    mistake("{} has been {}", name, freed ? "freed" : "dropped");
  if (action.step.verb == Verb::Free && firstUse.racesWith(action))
    mistake("another thread of this block uses {}, so this one cannot free it", name);
  if (Change{maker.block, maker.thread}.racesWith(action))
    mistake("another thread of this block makes {}", name);
  if (kinds.size() != 0 && std::ranges::count(kinds, maker.made) == 0)
    mistake("expected {}, but {} is {}", wanted, name, describe(maker.made));
  if (firstUse.block != action.block)
    firstUse = {action.block, action.thread};
  action.uses.push_back(object);
  return object;
}

/// Makes the step work where `object` does, or on the device that it names.
void Script::enter(Action &action, Index object) {
  const std::vector<std::uint8_t> &named = action.step.devices;
  action.context = actions[object].context;
  action.device = named.empty() ? actions[object].device : named.front();
}

void Script::make(Action &action, ObjectKind kind) {
  const ObjectName fresh{.object = static_cast<Index>(actions.size())};
  const auto [entry, added] = objectNames_.try_emplace(action.step.made, fresh);
  if (!added && !entry->second.dropped)
    mistake("{} is already in use: drop it first, or pick another name", action.step.made);
  if (!added && action.thread != 0 && entry->second.drop.block == action.block)
    mistake("{} is dropped in this block, so it cannot be made again before 'end'",
            action.step.made);
  entry->second = fresh;
  action.made = kind;
}

void Script::letGo(Action &action) {
  const bool frees = action.step.verb == Verb::Free;
  enter(action, frees ? use(action, 0, {ObjectKind::Memory}) : use(action, 0, {}));
  ObjectName &name = objectNames_.at(action.step.uses[0]);
  name.dropped = true;
  name.freed = frees;
  name.drop = {action.block, action.thread};
}

/// For a step that names allocations, and then a queue.
void Script::useMemoryOnQueue(Action &action) {
  const Names &names = action.step.uses;
  for (std::size_t i = 0; i + 1 < names.size(); ++i)
    use(action, i, {ObjectKind::Memory});
  enter(action, use(action, names.size() - 1, {ObjectKind::Queue}));
  checkDistinct(action.uses, "an allocation");
  for (std::size_t i = 0; i + 1 < names.size(); ++i)
    if (actions[action.uses[i]].context != action.context)
      mistake("{} and {} are of different contexts", names[i], names.back());
}

void Script::resolveWork(Action &action) {
  using enum ObjectKind;
  switch (action.step.verb) {
  case Verb::Allocate:
    enter(action, use(action, 0, {Context}));
    return make(action, Memory);
  case Verb::Event:
    enter(action, use(action, 0, {Queue}));
    return make(action, Event);
  case Verb::Wait:
    return enter(action, use(action, 0, {Queue, Event}));
  case Verb::Poll:
    return enter(action, use(action, 0, {Event}));
  case Verb::Await:
    use(action, 0, {Event});
    return enter(action, use(action, 1, {Queue}));
  default:
    return useMemoryOnQueue(action);
  }
}

void Script::resolve(Action &action) {
  using enum ObjectKind;
  const Step &step = action.step;
  switch (step.verb) {
  case Verb::Cache:
  case Verb::Capacity:
    if (!actions.empty() && !isDeclaration(actions.back().step.verb))
      mistake("a setting must come before the first step that does something");
    (step.verb == Verb::Cache ? cacheLimit.emplace() : capacity) = step.number;
    return;
  case Verb::Library:
  case Verb::Image:
  case Verb::Support:
    return declare(action);
  case Verb::Load:
  case Verb::Unload:
    return loadOrUnload(action);
  case Verb::Context:
    checkDistinct({step.devices.begin(), step.devices.end()}, "a device");
    action.context = static_cast<Index>(actions.size());
    action.device = step.devices.at(0);
    return make(action, Context);
  case Verb::Queue:
    enter(action, use(action, 0, {Context}));
    return make(action, Queue);
  case Verb::Launch:
  case Verb::Write:
  case Verb::Read:
    call(action, step.verb == Verb::Launch ? SymbolKind::Kernel : SymbolKind::Global);
    return enter(action, use(action, 0, {Queue}));
  case Verb::Drop:
  case Verb::Free:
    return letGo(action);
  case Verb::Id:
    call(action, SymbolKind::Kernel);
    return make(action, Id);
  case Verb::Run:
    action.symbol = actions[use(action, 0, {Kernel, Id})].symbol;
    return enter(action, use(action, 1, {Queue}));
  case Verb::Bundle:
    call(action, SymbolKind::Kernel);
    enter(action, use(action, 0, {Context}));
    return make(action, ObjectBundle);
  case Verb::Compile:
    action.image = addSource(step);
    enter(action, use(action, 0, {Context}));
    return make(action, ObjectBundle);
  case Verb::Build:
  case Verb::Link:
    for (std::size_t i = 0; i < step.uses.size(); ++i)
      use(action, i, {ObjectBundle});
    enter(action, action.uses.at(0));
    return make(action, ExecutableBundle);
  case Verb::Kernel:
    call(action, SymbolKind::Kernel);
    enter(action, use(action, 0, {ExecutableBundle}));
    return make(action, Kernel);
  case Verb::Adopt:
    action.image = addImages({.kernels = {step.made}}, step.made, 0).front();
    action.symbol = images[action.image].kernels.front().symbol;
    adoptBlock_ = action.block;
    enter(action, use(action, 0, {Context}));
    return make(action, Kernel);
  case Verb::Exit:
    exitBlock_ = action.block;
    return;
  case Verb::ExpectRan:
    return expectRan(step);
  case Verb::Fork:
  case Verb::Recover:
  case Verb::ExpectError:
  case Verb::ExpectPrograms:
  case Verb::ExpectValue:
    return;
  default:
    return resolveWork(action);
  }
}

void Script::add(Step step, std::uint32_t block, std::uint8_t thread) {
  Action action{.step = std::move(step), .block = block, .thread = thread};
  const Verb verb = action.step.verb;
  if (thread != 0 && (isDeclaration(verb) || verb == Verb::Fork || verb == Verb::ExpectPrograms))
    mistake("this line must stand outside a parallel block");
  resolve(action);
  if (thread != 0 && exitBlock_ == block && adoptBlock_ == block)
    mistake("'adopt' calls the offload layer itself, so it cannot share a block with 'exit'");
  actions.push_back(std::move(action));
}

void Script::addTeardown() {
  for (auto object = static_cast<Index>(actions.size()); object-- > 0;) {
    const auto name = objectNames_.find(actions[object].step.made);
    if (name != objectNames_.end() && name->second.object == object && !name->second.dropped)
      add({.verb = Verb::Drop, .uses = {name->first}});
  }
  for (const Library &each : libraries)
    if (library(each.name).loaded)
      add({.verb = Verb::Unload, .library = each.name});
  add({.verb = Verb::Exit});
}

} // namespace tenure::model
