#pragma once

#include "swarm.h"

namespace tenure::properties {

/// Which names a next step can use. It predicts no outcome, which is the model's job, so a step
/// drawn from here may well be one that the subject must refuse.
class GeneratorState {
public:
  GeneratorState(const Features &features, std::span<const model::Step> declarations,
                 unsigned threads, Rng &rng);

  scenario::Line draw(Rng &rng) const;
  /// Whether `line`, which may have been drawn for another state, is valid here.
  bool allows(const scenario::Line &line) const;
  void apply(const scenario::Line &line);

private:
  using Kind = model::ObjectKind;
  using StepPosition = model::StepPosition;
  struct Object {
    std::string_view name;
    Kind kind;
    /// Empty until a step makes it.
    std::optional<model::ObjectNameRules> state;
    /// The number of the step that made its context, and the devices that it is on.
    unsigned context = 0;
    std::vector<std::uint8_t> devices;
    /// A kernel that it was made from.
    std::string kernel;
    bool pageable = false;

    bool usableAt(StepPosition place) const { return state && state->visibleFrom(place); }
    bool freeAt(StepPosition place) const { return !state || state->checkReuse(place) == nullptr; }
  };
  struct Library {
    std::string name;
    model::Names kernels, globals;
    model::LibraryNameRules state;
  };
  /// A step that is being drawn.
  class Draft;
  /// What a step is to do, and the earlier step whose objects, library and symbol it prefers.
  struct Aim {
    model::Verb verb;
    const model::Step *at = nullptr;
  };

  StepPosition drawPlace(Rng &rng) const;
  Aim drawAim(StepPosition place, Rng &rng) const;
  std::optional<Aim> drawRival(StepPosition place, Rng &rng) const;
  model::Verb drawVerb(Rng &rng) const;
  /// Whether the case has such steps at all.
  bool draws(model::Verb verb) const;
  void applyToObjects(const model::Step &step, StepPosition place);

  Features features_;
  unsigned threads_;
  bool severalDevices_, callSites_;
  /// What independent draws seldom give: one launch again and again, threads that race with the
  /// runtime's start or with its exit, and threads that go for one object or one address.
  bool repeats_, racesAtStart_, racesAtExit_, contends_;
  std::optional<model::Step> repeated_, beforeExit_;
  /// For each row of the table of steps, its weight plus those of the rows above it.
  std::array<unsigned, model::stepTable.size()> weightsSoFar_{};
  std::vector<Object> objects_;
  std::vector<Library> libraries_;
  model::BlockRules blockRules_;
  StepPosition place_;
  /// The steps of the latest block, or else the latest step. The last `stepsInThread_` of a block's
  /// are its latest thread's.
  std::vector<model::Step> recent_;
  std::uint32_t blocks_ = 0;
  unsigned steps_ = 0, stepsInThread_ = 0;
};

} // namespace tenure::properties
