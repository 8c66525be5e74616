// The guarantees about names and the images behind them.
#include "statements.h"

#include <rapidcheck.h>

#include <algorithm>

namespace tenure::properties::statement {
namespace {

std::multiset<std::string> registeredNames(const Snapshot &snapshot) {
  std::multiset<std::string> names;
  for (const Snapshot::Symbol &symbol : snapshot.symbols)
    names.insert(symbol.name);
  return names;
}

std::set<std::string> namesIn(const History &run, std::span<const Index> libraries) {
  std::set<std::string> names;
  for (const Index index : run.imagesOf(libraries)) {
    const model::Image &image = run.script.images[index];
    for (const model::Image::Kernel &kernel : image.kernels)
      names.insert(run.linkNames[kernel.symbol]);
    for (const auto *list : {&image.exports, &image.globals})
      for (const Index symbol : *list)
        names.insert(run.linkNames[symbol]);
  }
  return names;
}

/// The code that a kernel was adopted or compiled from, if no library has it.
Index looseImageOf(const History &run, const model::Action &kernel) {
  const model::Action *maker = &kernel;
  while (maker->step.verb == model::Verb::Kernel || maker->step.verb == model::Verb::Build)
    maker = &run.makerOfFirst(*maker);
  return maker->image;
}

} // namespace

std::size_t symbolLivesAsLongAsItsLastImage(const Case & /*generated*/, const History &run) {
  std::size_t survivors = 0;
  run.forEachChange([&](const Moment & /*before*/, const Moment &now) {
    const std::multiset<std::string> listed = registeredNames(now.snapshot);
    const std::set<std::string> names(listed.begin(), listed.end());
    RC_ASSERT(names == namesIn(run, now.loaded));
    if (run.did(now.begin, model::Verb::Unload))
      for (const std::string &name : namesIn(run, {&run.script.actions[now.begin].library, 1}))
        survivors += names.count(name);
  });
  return survivors;
}

std::size_t oneRecordPerKernelName(const Case & /*generated*/, const History &run) {
  using Definitions = std::multiset<std::tuple<bool, bool, bool>>;
  std::size_t differing = 0;
  for (const Moment &now : run.moments) {
    std::map<std::string, Definitions> wanted;
    for (const Index image : run.imagesOf(now.loaded))
      for (const auto &[symbol, traits] : run.script.images[image].kernels)
        wanted[run.linkNames[symbol]].emplace(traits.asserts, traits.local, traits.eliminates);
    std::map<std::string, Definitions> records;
    for (const auto &[kind, name, first, count] : now.snapshot.symbols) {
      if (kind != Snapshot::Symbol::Kind::Kernel)
        continue;
      RC_ASSERT(!records.contains(name));
      Definitions &found = records[name];
      for (const auto &each : std::span(now.snapshot.definitions).subspan(first, count))
        found.emplace(each.traits.asserts, each.traits.localMemoryArgument.has_value(),
                      each.traits.eliminated != 0);
      differing += !found.empty() && *found.begin() != *found.rbegin() ? 1U : 0U;
    }
    RC_ASSERT(records == wanted);
  }
  return differing;
}

std::size_t looseKernelsOwnTheirRecord(const Case & /*generated*/, const History &run) {
  using model::Verb;
  std::size_t launches = 0;
  run.forEachChange([&](const Moment &before, const Moment &now) {
    const model::Action &action = run.script.actions[now.begin];
    if (const Verb verb = action.step.verb; verb != Verb::Load && verb != Verb::Unload) {
      RC_ASSERT(registeredNames(now.snapshot) == registeredNames(before.snapshot));
      RC_ASSERT(now.snapshot.definitions.size() == before.snapshot.definitions.size());
    }
    if (!run.did(now.begin, Verb::Run))
      return;
    if (const Index own = looseImageOf(run, run.makerOfFirst(action)); own != model::none) {
      RC_ASSERT(run.seen[now.begin].result.image == run.script.images[own].tag);
      ++launches;
    }
  });
  return launches;
}

std::size_t launchRunsItsOwnLibrarysKernel(const Case & /*generated*/, const History &run) {
  std::size_t contested = 0;
  for (const Moment &now : run.moments) {
    const model::Action &launch = run.script.actions[now.begin];
    if (!run.did(now.begin, model::Verb::Launch))
      continue;
    std::vector<Index> able = now.loaded;
    std::erase_if(able, [&](Index library) {
      return std::ranges::none_of(run.script.libraries[library].images, [&](Index index) {
        const model::Image &image = run.script.images[index];
        return image.kernel(launch.symbol) != nullptr && !image.badCode &&
               model::suitability(image.target, model::devices[launch.device]) != 0;
      });
    });
    const model::Image *ran = run.imageRunBy(now.begin);
    RC_ASSERT(ran != nullptr && !able.empty());
    const Index wanted = launch.library != model::none ? launch.library : able.front();
    RC_ASSERT(ran->owner == run.script.libraries[wanted].name);
    contested += wanted != able.front() ? 1U : 0U;
  }
  return contested;
}

std::size_t registrationIsAllOrNothing(const Case & /*generated*/, const History &run) {
  std::size_t refusals = 0;
  run.forEachChange([&](const Moment &before, const Moment &now) {
    if (run.script.actions[now.begin].step.verb != model::Verb::Load)
      return;
    RC_ASSERT(now.snapshot.libraries.size() == now.loaded.size());
    RC_ASSERT(now.snapshot.images.size() == run.imagesOf(now.loaded).size());
    if (run.did(now.begin, model::Verb::Load))
      return;
    RC_ASSERT(registeredNames(now.snapshot) == registeredNames(before.snapshot));
    RC_ASSERT(now.snapshot.definitions.size() == before.snapshot.definitions.size());
    ++refusals;
  });
  return refusals;
}

} // namespace tenure::properties::statement
