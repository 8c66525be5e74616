#include "tenure/models/script.h"

#include "mistake.h"
#include "tenure/models/buffer_uses.h"
#include "tenure/models/devices.h"

namespace tenure::model {
namespace {

std::string_view describe(ObjectKind kind) {
  switch (kind) {
  case ObjectKind::Context:
    return "a context";
  case ObjectKind::Queue:
    return "a queue";
  case ObjectKind::Id:
    return "a kernel id";
  case ObjectKind::ObjectBundle:
    return "an unbuilt bundle";
  case ObjectKind::ExecutableBundle:
    return "a built bundle";
  case ObjectKind::Kernel:
    return "a kernel";
  case ObjectKind::Memory:
    return "an allocation";
  case ObjectKind::Event:
    return "an event";
  case ObjectKind::GraphQueue:
    return "an ordered or a concurrent queue";
  case ObjectKind::Command:
    return "a task or a transfer";
  case ObjectKind::Buffer:
    return "a buffer";
  case ObjectKind::HostAccessor:
    return "a host accessor";
  }
  return {};
}

void refuseIf(NameError problem, std::string_view name = {}) {
  if (problem != nullptr)
    mistake(fmt::runtime(problem), name);
}

} // namespace

/// Resolves the step's next object.
void Script::use(Action &action, const Clause &clause) {
  const std::string &name = action.step.uses.at(action.uses.size());
  const std::string_view anything = clause.except ? "another kind of object" : "an object";
  const std::string_view wanted = clause.kind ? describe(*clause.kind) : anything;
  const auto found = objectNames_.find(name);
  if (found == objectNames_.end())
    mistake("expected {}, but nothing above makes {}", wanted, name);
  auto &[object, state] = found->second;
  refuseIf(state.checkUse(action.step.verb, action.place()), name);
  if (!clause.accepts(actions[object].made))
    mistake("expected {}, but {} is {}", wanted, name, describe(actions[object].made));
  state.use(action.step.verb, action.place());
  action.uses.push_back(object);
}

void Script::resolveUses(Action &action) {
  const Step &step = action.step;
  for (const Clause &clause : info(step.verb).clauses) {
    if (clause.operand != Operand::Use && clause.operand != Operand::Uses)
      continue;
    while (clause.optional && action.uses.size() < step.uses.size())
      use(action, clause);
    if (clause.optional)
      continue;
    use(action, clause);
    const Action &maker = actions[action.uses.back()];
    if (maker.made == ObjectKind::Buffer) // It is of no context.
      continue;
    action.context = maker.context;
    action.device = step.devices.empty() ? maker.device : step.devices.front();
    if (step.verb == Verb::Run && action.symbol == none)
      action.symbol = maker.symbol;
    while (clause.operand == Operand::Uses && action.uses.size() < step.uses.size())
      use(action, clause);
  }
  if (step.verb == Verb::Move && bufferOf(*this, action.uses[1]) == bufferOf(*this, action.uses[2]))
    mistake("{} and {} are of one buffer", step.uses[1], step.uses[2]);
  for (std::size_t i = 0; i + 1 < action.uses.size(); ++i) {
    if (actions[action.uses[i]].made != ObjectKind::Memory)
      continue;
    checkDistinct(action.uses, "an allocation");
    if (actions[action.uses[i]].context != action.context)
      mistake("{} and {} are of different contexts", step.uses[i], step.uses.back());
    if (step.verb == Verb::Compute && actions[action.uses[i]].makesPageable())
      mistake("{} is pageable memory, which a kernel cannot reach", step.uses[i]);
  }
}

/// Resolves the step's symbol, its library, and the code that it brings.
void Script::resolveCode(Action &action) {
  const Step &step = action.step;
  const StepInfo &row = info(step.verb);
  if (!step.symbol.empty())
    action.symbol = symbol(row.has(Operand::GlobalName) ? SymbolKind::Global : SymbolKind::Kernel,
                           step.symbol, false);
  if (!step.library.empty()) {
    NamedLibrary &named = library(step.library);
    refuseIf(named.state.checkUse(step.verb, action.place()), step.library);
    named.state.use(step.verb, action.place());
    action.library = named.library;
  }
  if (row.has(Operand::Source))
    action.image = addSource(step);
  if (step.verb == Verb::Adopt) { // Its kernel has the name of the object.
    action.image = addImages({.kernels = {step.made}}, step.made, 0).front();
    action.symbol = images[action.image].kernels.front().symbol;
  }
}

void Script::make(Action &action, ObjectKind kind) {
  const Step &step = action.step;
  const NamedObject fresh{static_cast<Index>(actions.size()), ObjectNameRules(action.place())};
  if (kind == ObjectKind::Context) {
    checkDistinct({step.devices.begin(), step.devices.end()}, "a device");
    action.context = fresh.object;
    action.device = step.devices.at(0);
    if (step.verb == Verb::Default)
      action.context =
          defaultContexts_.try_emplace(devices[action.device].platform, fresh.object).first->second;
  }
  if (const auto [entry, added] = objectNames_.try_emplace(step.made, fresh); !added) {
    refuseIf(entry->second.state.checkReuse(action.place()), step.made);
    entry->second = fresh;
  }
  action.made = kind;
}

void Script::add(Step step, std::uint32_t block, std::uint8_t thread) {
  Action action{.step = std::move(step), .block = block, .thread = thread};
  const Verb verb = action.step.verb;
  const StepInfo &row = info(verb);
  refuseIf(blockRules_.check(verb, action.place()));
  if (row.is(StepInfo::Declaration)) {
    declare(action.step);
  } else if (verb == Verb::ExpectRan) {
    expectRan(action.step);
  } else if (row.acts()) {
    resolveCode(action);
    resolveUses(action);
    for (const Clause &clause : row.clauses)
      if (clause.operand == Operand::Made)
        make(action, clause.kind.value());
  }
  blockRules_.add(verb, action.place());
  actions.push_back(std::move(action));
}

void Script::addTeardown() {
  for (auto object = static_cast<Index>(actions.size()); object-- > 0;) {
    const auto name = objectNames_.find(actions[object].step.made);
    if (name != objectNames_.end() && name->second.object == object &&
        !name->second.state.dropped())
      add({.verb = Verb::Drop, .uses = {name->first}});
  }
  for (const Library &each : libraries)
    if (library(each.name).state.loaded)
      add({.verb = Verb::Unload, .library = each.name});
  add({.verb = Verb::Exit});
}

} // namespace tenure::model
