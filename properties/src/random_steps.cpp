// How the generator draws a next step: a place, a verb, and the operands of its row in the table.
#include "generator_state.h"

#include "tenure/models/devices.h"

#include <algorithm>
#include <bit>

namespace tenure::properties {
namespace {

using model::Clause;
using model::Operand;
using model::Step;
using model::Verb;

/// Steps that often follow one another. Memory and events show their bugs only at the end of such a
/// chain, which independent draws seldom complete.
constexpr auto followers = std::to_array<std::pair<Verb, Verb>>({{Verb::Allocate, Verb::Allocate},
                                                                 {Verb::Allocate, Verb::Fill},
                                                                 {Verb::Fill, Verb::Copy},
                                                                 {Verb::Copy, Verb::Fetch},
                                                                 {Verb::Event, Verb::Await}});

/// One of the elements that `wanted` takes, each as likely as the next; null if there is none.
template <class T, class Wanted>
const T *anyOf(const std::vector<T> &all, Rng &rng, const Wanted &wanted) {
  std::uint64_t found = 0; // The pools of names have fewer than 64.
  for (std::size_t i = 0; i < all.size(); ++i)
    found |= wanted(all[i]) ? 1ULL << i : 0;
  for (unsigned skip = rng.below(static_cast<unsigned>(std::popcount(found))); skip != 0; --skip)
    found &= found - 1;
  return found == 0 ? nullptr : &all[static_cast<std::size_t>(std::countr_zero(found))];
}

} // namespace

model::StepPosition GeneratorState::drawPlace(Rng &rng) const {
  if (place_.block == 0) {
    const bool opens =
        threads_ > 1 && (steps_ >= 3 || racesAtStart_) && rng.percent(blocks_ == 0 ? 40 : 20);
    return opens ? StepPosition{blocks_ + 1, 1} : StepPosition{};
  }
  if (stepsInThread_ < 4 && rng.percent(50))
    return place_;
  const bool another = place_.thread == 1 || (place_.thread < threads_ && rng.percent(60));
  return another ? StepPosition{place_.block, static_cast<std::uint8_t>(place_.thread + 1)}
                 : StepPosition{};
}

Verb GeneratorState::drawVerb(StepPosition place, Rng &rng) const {
  const auto has = [&](Kind kind) {
    return std::ranges::any_of(
        objects_, [&](const Object &each) { return each.kind == kind && each.usableAt(place); });
  };
  // Little can happen without these, so a case gets them early and gets them back soon.
  if (rng.percent(place.block == 0 ? 85 : 30)) {
    if (std::ranges::none_of(libraries_, [](const Library &each) { return each.state.loaded; }))
      return Verb::Load;
    if (!has(Kind::Queue))
      return has(Kind::Context) ? Verb::Queue : Verb::Context;
  }
  if (racesAtExit_ && place.block != 0 && steps_ > 6 && rng.percent(12))
    return Verb::Exit;
  for (const auto &[verb, follower] : followers)
    if (verb == latest_ && rng.percent(50))
      return follower;
  const unsigned draw = rng.below(weightsSoFar_.back());
  return static_cast<Verb>(std::ranges::upper_bound(weightsSoFar_, draw) - weightsSoFar_.begin());
}

class GeneratorState::Draft {
public:
  Draft(const GeneratorState &state, Verb verb, StepPosition place, Rng &rng)
      : state_(state), features_(state.features_), place_(place), rng_(rng), step_{.verb = verb} {}

  /// Nothing if the step needs a name that is not there.
  std::optional<Step> draw() && {
    if (step_.verb == Verb::Launch && state_.repeated_ && rng_.percent(70))
      return state_.repeated_;
    for (const Pass pass : {Pass::Values, Pass::Names})
      for (const Clause &clause : info(step_.verb).clauses)
        if (clause.operand != Operand::None && !drawOperand(clause, pass))
          return std::nullopt;
    if (info(step_.verb).has(Operand::BundleKernel) && (rng_.percent(70) || !drawSymbol(false)))
      step_.symbol = used_->kernel;
    return std::move(step_);
  }

private:
  /// The order in which a step's operands are drawn.
  enum class Pass : std::uint8_t { Values, Names };

  bool drawOperand(const Clause &clause, Pass pass) {
    const auto value = [&](auto &field, const auto &draw) {
      if (pass == Pass::Values)
        field = draw();
      return true;
    };
    const bool skip = pass != Pass::Names;
    switch (clause.operand) {
    case Operand::Made:
      return skip || drawMade(clause);
    case Operand::Use:
    case Operand::Uses:
      return skip || drawUses(clause);
    case Operand::KernelName:
    case Operand::GlobalName:
      return skip || drawSymbol(clause.operand == Operand::GlobalName);
    case Operand::LibraryNameRules:
      return skip || drawLibrary();
    case Operand::Device:
      return skip || drawDevice();
    case Operand::Devices:
      return value(step_.devices, [&] { return drawDevices(); });
    case Operand::Number:
      return value(step_.number, [&] { return 1000 * (1 + rng_.below(9)); });
    case Operand::MemoryKind:
      return value(step_.number, [&] { return rng_.below(model::memoryKinds.size()); });
    case Operand::Flag:
      return value(step_.flag, [&] { return rng_.percent(50); });
    case Operand::Failing:
      return value(step_.flag, [&] { return features_.asserts && rng_.percent(30); });
    case Operand::IfIdle:
      return value(step_.flag, [] { return true; });
    case Operand::Source:
      return value(step_.image, [&] {
        return std::make_shared<const model::ImageSpec>(drawSource(features_, rng_));
      });
    case Operand::None:
    case Operand::BundleKernel: // It is drawn last, once the bundle is known.
    case Operand::Caller:       // It is drawn with the symbol.
    case Operand::Target:       // Only declarations and expectations have the rest.
    case Operand::Text:
    case Operand::Policy:
    case Operand::Images:
      break;
    }
    return true;
  }

  bool drawMade(const Clause &clause) {
    const auto free = std::ranges::find_if(state_.objects_, [&](const Object &each) {
      return each.kind == clause.kind && each.freeAt(place_);
    });
    if (free != state_.objects_.end())
      step_.made = free->name;
    return free != state_.objects_.end();
  }

  /// Mostly picks an object of the same context and device as `beside`.
  bool use(std::optional<Kind> kind, const Object *beside = nullptr) {
    const bool anywhere = beside == nullptr || (features_.refusals && rng_.percent(15));
    used_ = anyOf(state_.objects_, rng_, [&](const Object &each) {
      return (!kind || each.kind == *kind) && each.usableAt(place_) &&
             (anywhere || (each.context == beside->context && each.devices == beside->devices));
    });
    if (used_ != nullptr)
      step_.uses.emplace_back(used_->name);
    return used_ != nullptr;
  }

  bool drawUses(const Clause &clause) {
    if (clause.otherKind == Kind::Event) // Many cases have no events.
      return (rng_.percent(50) && use(clause.otherKind)) || use(clause.kind);
    if (clause.otherKind)
      return use(rng_.percent(60) ? clause.kind : clause.otherKind);
    // A built kernel runs only where it was built.
    const bool afterKernel = used_ != nullptr && used_->kind == Kind::Kernel;
    if (!use(clause.kind, afterKernel ? used_ : nullptr)) {
      if (step_.verb == Verb::Copy && step_.uses.empty())
        rng_.below(0); // For its second allocation. Without this draw, every seed's cases change.
      return false;
    }
    if (used_->kind == Kind::Memory && std::ranges::count(step_.uses, used_->name) > 1)
      return false;
    const Object *first = used_;
    for (unsigned more = clause.operand == Operand::Uses ? rng_.oneOf({1U, 2U}) : 0; more != 0;
         --more)
      use(clause.kind, first);
    return true;
  }

  bool drawLibrary() {
    const Library *library = anyOf(state_.libraries_, rng_, [&](const Library &each) {
      return each.state.loaded == (step_.verb != Verb::Load);
    });
    if (library != nullptr)
      step_.library = library->name;
    return library != nullptr;
  }

  bool drawSymbol(bool global) {
    const bool maybeUnloaded = features_.refusals && rng_.percent(15);
    const Library *owner = anyOf(state_.libraries_, rng_, [&](const Library &each) {
      return !(global ? each.globals : each.kernels).empty() &&
             (maybeUnloaded || each.state.loaded || place_.racesWith(each.state.changedAt));
    });
    if (owner == nullptr)
      return false;
    step_.symbol = rng_.pick(global ? owner->globals : owner->kernels);
    if (!info(step_.verb).has(Operand::Caller) || !state_.callSites_ || rng_.percent(50))
      return true;
    const Library &caller =
        maybeUnloaded && rng_.percent(30) ? rng_.pick(state_.libraries_) : *owner;
    if (caller.state.everLoaded)
      step_.library = caller.name;
    return true;
  }

  std::vector<std::uint8_t> drawDevices() {
    if (!state_.severalDevices_)
      return {features_.unbuildable && rng_.percent(50) ? std::uint8_t{2} : std::uint8_t{0}};
    if (features_.refusals && rng_.percent(5))
      return {0, 2};
    if (!features_.basic && rng_.percent(40))
      return {0, 1};
    return {static_cast<std::uint8_t>(rng_.below(model::devices.size()))};
  }

  /// Mostly one of the context that the step has just named.
  bool drawDevice() {
    if (features_.refusals && rng_.percent(3))
      step_.devices = {static_cast<std::uint8_t>(rng_.below(model::devices.size()))};
    else if (used_->devices.size() > 1)
      step_.devices = {rng_.pick(used_->devices)};
    return true;
  }

  const GeneratorState &state_;
  const Features &features_;
  StepPosition place_;
  Rng &rng_;
  Step step_;
  /// The object of the latest `use`.
  const Object *used_ = nullptr;
};

scenario::Line GeneratorState::draw(Rng &rng) const {
  // A thread may find nothing left that it can do. Outside a block there is always something.
  for (StepPosition place = drawPlace(rng);; place = {}) {
    for (int tries = 0; tries < 8; ++tries)
      if (std::optional<Step> step = Draft(*this, drawVerb(place, rng), place, rng).draw())
        if (scenario::Line line{std::move(*step), {}, place.block, place.thread}; allows(line))
          return line;
  }
}

} // namespace tenure::properties
