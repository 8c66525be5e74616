// How the generator draws the operands of a step's row in the table.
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

class GeneratorState::Draft {
public:
  Draft(const GeneratorState &state, Aim aim, StepPosition place, Rng &rng)
      : state_(state), features_(state.features_), place_(place), rng_(rng), target_(aim.at),
        step_{.verb = aim.verb} {}

  /// Nothing if the step needs a name that is not there.
  std::optional<Step> draw() && {
    if (step_.verb == Verb::Launch && target_ == nullptr && state_.repeated_ && rng_.percent(70))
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
    case Operand::Backing:
      return value(step_.backing, [&] {
        return rng_.percent(40) ? model::Backing::Memory
                                : static_cast<model::Backing>(rng_.below(model::backings.size()));
      });
    case Operand::Cells:
      return value(step_.cells, [&] { return drawCells(); });
    case Operand::Value: // Values seldom repeat, so each tells which step wrote it.
      return value(step_.number, [&] {
        const bool reads = clause.optional && step_.verb != Verb::Buffer && rng_.percent(45);
        return reads ? 0 : 10 * (1 + rng_.below(9999));
      });
    case Operand::Flag:
      return value(step_.flag, [&] {
        return rng_.percent(step_.verb == Verb::Adopt            ? 50
                            : step_.is(model::StepInfo::OfGraph) ? 35
                                                                 : 20);
      });
    case Operand::PastEnd:
      return value(step_.flag, [&] { return features_.refusals && rng_.percent(10); });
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

  model::Cells drawCells() {
    if (step_.verb != Verb::Slice && rng_.percent(45))
      return {};
    const unsigned first = rng_.below(model::bufferCells);
    return {static_cast<std::uint8_t>(first),
            static_cast<std::uint8_t>(1 + rng_.below(model::bufferCells - first))};
  }

  bool drawMade(const Clause &clause) {
    const auto free = std::ranges::find_if(state_.objects_, [&](const Object &each) {
      return each.kind == clause.kind && each.freeAt(place_);
    });
    if (free != state_.objects_.end())
      step_.made = free->name;
    return free != state_.objects_.end();
  }

  bool targetNames(const Object &object) const {
    return object.name == target_->made || std::ranges::count(target_->uses, object.name) != 0;
  }

  /// Prefers an object that the target names, and then one of the same context.
  template <class Wanted> const Object *aimedObject(bool sameObject, const Wanted &wanted) {
    const std::vector<Object> &all = state_.objects_;
    const Object *named = target_ == nullptr ? nullptr : anyOf(all, rng_, [&](const Object &each) {
      return targetNames(each);
    });
    const Object *found = nullptr;
    if (named != nullptr && sameObject)
      found =
          anyOf(all, rng_, [&](const Object &each) { return wanted(each) && targetNames(each); });
    if (named != nullptr && found == nullptr)
      found = anyOf(all, rng_, [&](const Object &each) {
        return wanted(each) && each.context == named->context && !targetNames(each);
      });
    return found != nullptr ? found : anyOf(all, rng_, wanted);
  }

  /// Prefers the target's library, or one that has its symbol.
  template <class Wanted> const Library *aimedLibrary(const Wanted &wanted) {
    const auto aimed = [&](const Library &each) {
      return wanted(each) &&
             (target_->library.empty() ? std::ranges::count(each.kernels, target_->symbol) != 0
                                       : each.name == target_->library);
    };
    const Library *found = target_ != nullptr ? anyOf(state_.libraries_, rng_, aimed) : nullptr;
    return found != nullptr ? found : anyOf(state_.libraries_, rng_, wanted);
  }

  /// Whether `object` can work with `beside`. A kernel or a bundle is of one device, and memory
  /// serves its whole context.
  static bool fits(const Object &object, const Object &beside) {
    return object.context == beside.context &&
           (beside.kind == Kind::Memory || object.devices == beside.devices);
  }

  /// Mostly picks an object that fits `beside`.
  bool use(const Clause &clause, std::optional<Kind> kind, const Object *beside = nullptr) {
    const bool anywhere = beside == nullptr ||
                          (beside->kind != Kind::Memory && features_.refusals && rng_.percent(30));
    // An await is of most use on another queue than its event's, and a buffer on a new one.
    const bool elsewhere = (step_.verb == Verb::Await && kind == Kind::Queue) ||
                           (step_.is(model::StepInfo::UsesBuffer) && kind == Kind::GraphQueue);
    used_ = aimedObject(rng_.percent(elsewhere ? 10 : 80), [&](const Object &each) {
      return (kind ? each.kind == *kind : clause.accepts(each.kind)) && each.usableAt(place_) &&
             (anywhere || fits(each, *beside)) &&
             ((each.kind != Kind::Memory && each.kind != Kind::Buffer) ||
              std::ranges::count(step_.uses, each.name) == 0);
    });
    if (used_ != nullptr)
      step_.uses.emplace_back(used_->name);
    return used_ != nullptr;
  }

  bool drawUses(const Clause &clause) {
    if (clause.optional) { // A command's dependencies, in any context, or the queue that exits.
      const unsigned most = clause.operand == Operand::Uses ? 3 : 2;
      for (unsigned more = features_.graph ? rng_.below(most) : 0; more != 0; --more)
        use(clause, clause.kind);
      return true;
    }
    if (clause.otherKind) { // Many cases have objects of only one of the two kinds.
      const bool other = rng_.percent(45);
      return use(clause, other ? clause.otherKind : clause.kind) ||
             use(clause, other ? clause.kind : clause.otherKind);
    }
    const bool bound =
        used_ != nullptr && (used_->kind == Kind::Kernel || used_->kind == Kind::Memory);
    if (!use(clause, clause.kind, bound ? used_ : nullptr))
      return false;
    const Object *first = used_;
    for (unsigned more = clause.operand == Operand::Uses ? rng_.oneOf({1U, 2U}) : 0; more != 0;
         --more)
      use(clause, clause.kind, first);
    return true;
  }

  bool drawLibrary() {
    const Library *library = aimedLibrary(
        [&](const Library &each) { return each.state.loaded == (step_.verb != Verb::Load); });
    if (library != nullptr)
      step_.library = library->name;
    return library != nullptr;
  }

  bool drawSymbol(bool global) {
    const bool maybeUnloaded = features_.refusals && rng_.percent(15);
    const Library *owner = aimedLibrary([&](const Library &each) {
      return !(global ? each.globals : each.kernels).empty() &&
             (maybeUnloaded || each.state.loaded || place_.racesWith(each.state.changedAt));
    });
    if (owner == nullptr)
      return false;
    const model::Names &names = global ? owner->globals : owner->kernels;
    const bool same = target_ != nullptr && std::ranges::count(names, target_->symbol) != 0;
    step_.symbol = same && rng_.percent(80) ? target_->symbol : rng_.pick(names);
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
      return {features_.unbuildable && rng_.percent(50) ? std::uint8_t{2}
                                                        : features_.extras.nearest(0)};
    if (features_.refusals && rng_.percent(5))
      return {0, 2};
    if ((!features_.basic || features_.extras.severalDevices) && rng_.percent(40))
      return {0, 1};
    return {features_.extras.nearest(rng_.below(model::devices.size()))};
  }

  /// Mostly one of the context that the step has just named.
  bool drawDevice() {
    if (used_ == nullptr)
      step_.devices = {target_ != nullptr && !target_->devices.empty() ? target_->devices.front()
                                                                       : drawDevices().back()};
    else if (features_.refusals && rng_.percent(3))
      step_.devices = {static_cast<std::uint8_t>(rng_.below(model::devices.size()))};
    else if (used_->devices.size() > 1)
      step_.devices = {rng_.pick(used_->devices)};
    return true;
  }

  const GeneratorState &state_;
  const Features &features_;
  StepPosition place_;
  Rng &rng_;
  /// The step that this one is aimed at, or null.
  const Step *target_;
  Step step_;
  /// The object of the latest `use`.
  const Object *used_ = nullptr;
};

scenario::Line GeneratorState::draw(Rng &rng) const {
  // A thread may find nothing left that it can do. Outside a block there is always something.
  for (StepPosition place = drawPlace(rng);; place = {}) {
    for (int tries = 0; tries < 8; ++tries)
      if (std::optional<Step> step = Draft(*this, drawAim(place, rng), place, rng).draw())
        if (scenario::Line line{std::move(*step), {}, place.block, place.thread};
            allows(line) &&
            (!features_.basic || features_.extras.takes(line.step, place.block != 0)))
          return line;
  }
}

} // namespace tenure::properties
