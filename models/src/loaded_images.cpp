#include "loaded_images.h"

#include "tenure/models/devices.h"

#include <algorithm>

namespace tenure::model {

LoadedImages::LoadedImages(const Script &script)
    : script_(&script), libraries_(script.libraries.size()), images_(script.images.size()),
      names_(script.symbols.size()) {}

template <class Visit> void LoadedImages::eachSymbol(Index image, const Visit &visit) {
  const Image &spec = script_->images[image];
  for (const Image::Kernel &kernel : spec.kernels)
    visit(names_[kernel.symbol]);
  for (const Index symbol : spec.exports)
    visit(names_[symbol]);
  for (const Index symbol : spec.globals)
    visit(names_[symbol]);
}

/// The definitions of `name` that a step has brought. Only those of one block are in no order.
std::span<const LoadedImage> LoadedImages::broughtBy(const Name &name, Index step) const {
  if (step == none)
    return {};
  const std::uint32_t block = script_->actions[step].block;
  const auto together = [&](LoadedImage each) {
    return each.since == step || (block != 0 && script_->actions[each.since].block == block);
  };
  const auto end = name.definitions.end();
  auto first = std::ranges::partition_point(
      name.definitions, [&](LoadedImage each) { return each.since < step && !together(each); });
  first = std::find_if(first, end,
                       [&](LoadedImage each) { return each.since == step || !together(each); });
  return {first, std::find_if(first, end, [&](LoadedImage each) { return each.since != step; })};
}

void LoadedImages::load(Index library, Index step, Situations &reached) {
  libraries_[library].life.on(LibraryLife::Event::Loaded);
  libraries_[library].since = step;
  for (const Index image : script_->libraries[library].images) {
    if (images_[image].libraries++ != 0)
      continue;
    images_[image].since = step;
    eachSymbol(image, [&](Name &name) {
      defined_ += name.definitions.empty() ? 1U : 0U;
      if (name.definitions.empty())
        name.since = step;
      else
        reached.mark(name.definitions.back().since == step ? Situation::NameTwiceInLibrary
                                                           : Situation::SecondOwnerOfName);
      name.definitions.push_back({image, step});
    });
  }
  constexpr std::size_t many = 32;
  reached.mark(Situation::ManyNames, defined_ > many);
}

std::vector<LoadedImage> LoadedImages::unload(Index library, Situations &reached) {
  libraries_[library].life.on(LibraryLife::Event::Unloaded);
  const Index loaded = std::exchange(libraries_[library].since, none);
  std::vector<LoadedImage> gone;
  for (const Index image : script_->libraries[library].images) {
    if (--images_[image].libraries != 0) {
      reached.mark(Situation::DeviceLibraryOutlivesLibrary);
      continue;
    }
    gone.push_back({image, std::exchange(images_[image].since, none)});
    eachSymbol(image, [&](Name &name) {
      const std::span<const LoadedImage> own = broughtBy(name, gone.back().since);
      if (const auto found = std::ranges::find(own, gone.back()); found != own.end())
        name.definitions.erase(name.definitions.begin() + (&*found - name.definitions.data()));
      defined_ -= name.definitions.empty() ? 1U : 0U;
      if (name.definitions.empty())
        name.since = none;
      else
        reached.mark(Situation::NameOutlivesOwner, name.definitions.back().since != loaded);
    });
  }
  return gone;
}

bool LoadedImages::registered(LoadedImage instance) const {
  return images_[instance.image].since == instance.since;
}

std::optional<LoadedImage> LoadedImages::select(Index symbol, Index library, std::uint8_t device,
                                                Situations &reached) const {
  std::optional<LoadedImage> best;
  int bestFit = 0;
  for (const LoadedImage candidate : library == none
                                         ? imagesWith(symbol)
                                         : broughtBy(names_[symbol], libraries_[library].since)) {
    if (best && candidate.since != best->since)
      break;
    const Image &image = script_->images[candidate.image];
    const int fit = suitability(image.target, devices[device]);
    reached.mark(Situation::BadImagePassedOver, image.badCode && fit > bestFit);
    if (fit > bestFit && !image.badCode) {
      reached.mark(Situation::BestOfSeveralTargets, best.has_value());
      best = candidate;
      bestFit = fit;
    }
  }
  return best;
}

std::optional<LoadedImage> LoadedImages::exporter(LoadedImage importer, Index function) const {
  const Image &from = script_->images[importer.image];
  for (const LoadedImage own : broughtBy(names_[function], importer.since))
    if (const Image &image = script_->images[own.image];
        image.target == from.target && !image.support && !from.support)
      return own;
  for (const LoadedImage candidate : names_[function].definitions)
    if (script_->images[candidate.image].target == from.target)
      return candidate;
  return std::nullopt;
}

ImportClosure LoadedImages::closure(LoadedImage root) const {
  ImportClosure closure{{root}};
  for (std::size_t next = 0; next < closure.inputs.size(); ++next) {
    const LoadedImage importer = closure.inputs[next];
    for (const Index function : script_->images[importer.image].imports) {
      const auto exports = [&](LoadedImage input) {
        return std::ranges::count(script_->images[input.image].exports, function) != 0;
      };
      if (std::ranges::any_of(closure.inputs, exports))
        continue;
      if (const std::optional<LoadedImage> found = exporter(importer, function))
        closure.inputs.push_back(*found);
      else
        closure.complete = false;
    }
  }
  return closure;
}

} // namespace tenure::model
