#include "tenure/models/script.h"

#include "tenure/models/devices.h"

#include <fmt/core.h>

#include <algorithm>

namespace tenure::model {
namespace {

template <class... Parts>
[[noreturn]] void mistake(fmt::format_string<Parts...> format, Parts &&...parts) {
  throw Mistake(fmt::format(format, std::forward<Parts>(parts)...));
}

std::string_view describe(ObjectKind kind) {
  constexpr auto names = std::to_array<std::string_view>(
      {"a context", "a queue", "a kernel id", "an unbuilt bundle", "a built bundle", "a kernel"});
  return names[static_cast<std::size_t>(kind)];
}

void checkDistinct(std::vector<Index> indices, std::string_view what) {
  std::ranges::sort(indices);
  if (std::ranges::adjacent_find(indices) != indices.end())
    mistake("{} is listed twice", what);
}

std::string_view knownTarget(std::string_view name) {
  const auto *target = std::ranges::find(targets, name);
  if (target == targets.end())
    mistake("expected x86_64, sm_80, sm_86, sm_90, gfx90a, gfx1100 or spirv64, not {}", name);
  return *target;
}

bool hasMetadata(const ImageSpec &spec) {
  return !spec.asserts.empty() || !spec.local.empty() || !spec.eliminates.empty() ||
         !spec.miscounts.empty() || !spec.globals.empty() || !spec.brings.empty();
}

} // namespace

const Image::Kernel *Image::kernel(Index symbol) const {
  const auto found = std::ranges::lower_bound(kernels, symbol, {}, &Kernel::symbol);
  return found == kernels.end() || found->symbol != symbol ? nullptr : &*found;
}

Index Script::symbol(SymbolKind kind, const std::string &name, bool declares) {
  auto &names = symbolNames_[static_cast<std::size_t>(kind)];
  if (const auto known = names.find(name); known != names.end())
    return known->second;
  if (!declares)
    mistake("expected the name of a {}, but nothing above declares {}",
            kind == SymbolKind::Kernel ? "kernel" : "global", name);
  symbols.push_back({kind, name});
  return names[name] = static_cast<Index>(symbols.size() - 1);
}

std::vector<Index> Script::addImages(const ImageSpec &spec, const std::string &owner,
                                     std::size_t ordinal) {
  const auto list = [&](SymbolKind kind, const Names &names) {
    std::vector<Index> indices;
    indices.reserve(names.size());
    for (const std::string &name : names)
      indices.push_back(symbol(kind, name, true));
    if (indices.size() > 1)
      checkDistinct(indices, "a name");
    return indices;
  };
  Image image{.owner = owner, .unbuildable = spec.unbuildable, .empty = spec.empty};
  for (const Index kernel : list(SymbolKind::Kernel, spec.kernels))
    image.kernels.push_back({kernel, {}});
  std::ranges::sort(image.kernels, {}, &Image::Kernel::symbol);
  const auto give = [&](const Names &names, bool ProbeTraits::*trait) {
    for (const std::string &name : names) {
      const Image::Kernel *found = image.kernel(symbol(SymbolKind::Kernel, name, true));
      if (found == nullptr)
        mistake("expected one of this image's kernels, not {}", name);
      image.kernels[static_cast<std::size_t>(found - image.kernels.data())].traits.*trait = true;
    }
  };
  give(spec.asserts, &ProbeTraits::asserts);
  give(spec.local, &ProbeTraits::local);
  give(spec.eliminates, &ProbeTraits::eliminates);
  give(spec.miscounts, &ProbeTraits::miscounts);
  image.exports = list(SymbolKind::Function, spec.exports);
  image.imports = list(SymbolKind::Function, spec.imports);
  image.globals = list(SymbolKind::Global, spec.globals);

  std::vector<Index> added;
  for (std::size_t i = 0; i < std::max<std::size_t>(spec.targets.size(), 1); ++i) {
    const std::string_view name = spec.targets.empty() ? hostTarget : spec.targets[i];

    if (std::ranges::count(spec.targets, name) > 1)
      mistake("{} is listed twice", name);
    image.target = knownTarget(name);
    image.tag = probe::tag(fmt::format("{} {} {}", owner, ordinal, name));
    added.push_back(static_cast<Index>(images.size()));
    images.push_back(image);
  }
  return added;
}

Script::LibraryName &Script::library(const std::string &name) {
  const auto found = libraryNames_.find(name);
  if (found == libraryNames_.end() || found->second.library == none)
    mistake("expected the name of a library, but nothing above declares library {}", name);
  return found->second;
}

void Script::declare(Action &action) {
  const Step &step = action.step;
  const ImageSpec &spec = *step.image;
  if (step.verb != Verb::Image && !libraryNames_.try_emplace(step.library).second)
    mistake("{} is already declared", step.library);
  if (step.verb == Verb::Support) {
    if (!spec.kernels.empty() || hasMetadata(spec) || spec.descriptor || spec.empty)
      mistake("a support image takes only 'exports', 'imports', 'for' and 'unbuildable'");
    for (const Index image :
         libraryNames_[step.library].supportImages = addImages(spec, step.library, 0))
      images[image].support = true;
    return;
  }
  if (step.verb == Verb::Library) {
    libraryNames_[step.library].library = static_cast<Index>(libraries.size());
    libraries.push_back({step.library, {}, spec.descriptor});
  }
  const LibraryName &name = library(step.library);
  Library &owner = libraries[name.library];
  if (name.everLoaded)
    mistake("{} has already been loaded, so it cannot gain an image", step.library);
  if (spec.descriptor && !owner.descriptor)
    mistake("'descriptor' belongs on the 'library' line");
  if (owner.descriptor && (hasMetadata(spec) || !spec.exports.empty() || !spec.imports.empty()))
    mistake("a descriptor carries only kernels and targets");
  for (const Index image : addImages(spec, step.library, owner.images.size()))
    owner.images.push_back(image);
  for (const std::string &brought : spec.brings) {
    const auto support = libraryNames_.find(brought);
    if (support == libraryNames_.end() || support->second.supportImages.empty())
      mistake("expected the name of a support image, but nothing above declares support {}",
              brought);
    for (const Index image : support->second.supportImages)
      if (std::ranges::count(owner.images, image) == 0)
        owner.images.push_back(image);
  }
}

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
  const auto &[object, dropped, drop] = found->second;
  const Action &maker = actions[object];
  // Each thread has its own copy of what it uses, so another thread's drop does not concern it.
  if (dropped && (action.step.verb == Verb::Drop || !drop.racesWith(action)))
    mistake("{} has been dropped", name);
  if (Change{maker.block, maker.thread}.racesWith(action))
    mistake("another thread of this block makes {}", name);
  if (kinds.size() != 0 && std::ranges::count(kinds, maker.made) == 0)
    mistake("expected {}, but {} is {}", wanted, name, describe(maker.made));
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
  const ObjectName fresh{static_cast<Index>(actions.size()), false, {}};
  const auto [entry, added] = objectNames_.try_emplace(action.step.made, fresh);
  if (!added && !entry->second.dropped)
    mistake("{} is already in use: drop it first, or pick another name", action.step.made);
  if (!added && action.thread != 0 && entry->second.drop.block == action.block)
    mistake("{} is dropped in this block, so it cannot be made again before 'end'",
            action.step.made);
  entry->second = fresh;
  action.made = kind;
}

void Script::expectRan(const Step &step) const {
  if (!step.symbol.empty())
    knownTarget(step.symbol);
  if (!libraryNames_.contains(step.library) && !objectNames_.contains(step.library))
    mistake("expected a library, or a compiled or adopted object, but nothing above declares {}",
            step.library);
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
    [[fallthrough]];
  case Verb::Wait:
    return enter(action, use(action, 0, {Queue}));
  case Verb::Drop:
    enter(action, use(action, 0, {}));
    objectNames_[step.uses[0]] = {action.uses[0], true, {action.block, action.thread}};
    return;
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
    if (const ImageSpec &spec = *step.image;
        hasMetadata(spec) || !spec.targets.empty() || spec.descriptor || spec.empty)
      mistake("source text takes only 'kernels', 'exports', 'imports' and 'unbuildable'");
    action.image = addImages(*step.image, step.made, 0).front();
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
  case Verb::Recover:
  case Verb::ExpectError:
  case Verb::ExpectPrograms:
  case Verb::ExpectValue:
    return;
  }
}

void Script::add(Step step, std::uint32_t block, std::uint8_t thread) {
  Action action{.step = std::move(step), .block = block, .thread = thread};
  const Verb verb = action.step.verb;
  if (thread != 0 && (isDeclaration(verb) || verb == Verb::ExpectPrograms))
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
