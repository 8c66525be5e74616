#pragma once

#include "swarm.h"

namespace tenure::properties {

/// Which names a next step can use. It predicts no outcome: judging is the model's alone, so a step
/// drawn from here may well be one that must be refused.
class Sketch {
public:
  Sketch(const Features &features, std::span<const model::Step> declarations, unsigned threads,
         Rng &rng);

  scenario::Line draw(Rng &rng) const;
  /// Whether `line`, drawn for another state, still makes sense here.
  bool allows(const scenario::Line &line) const;
  void apply(const scenario::Line &line);

private:
  using Kind = model::ObjectKind;
  /// Where a step stands. Marks of other threads in the same block restrict what it may do.
  struct Place {
    std::uint32_t block = 0;
    std::uint8_t thread = 0;

    bool racesWith(Place other) const {
      return thread != 0 && block == other.block && thread != other.thread;
    }
  };
  struct Object {
    std::string_view name;
    Kind kind;
    bool made = false, dropped = false, freed = false;
    /// `usedAt` is its first use in the latest block that had one.
    Place madeAt, droppedAt, usedAt;
    /// The number of the step that made its context, and the devices that it is on.
    unsigned context = 0;
    std::vector<std::uint8_t> devices;
    /// A kernel that it was made from.
    std::string kernel;
  };
  struct Library {
    std::string name;
    model::Names kernels, globals;
    bool loaded = false, everLoaded = false;
    Place changedAt, loadedAt, calledAt;
    bool severalCallers = false;
  };

  Place drawPlace(Rng &rng) const;
  model::Verb drawVerb(Place place, Rng &rng) const;
  std::optional<model::Step> drawStep(model::Verb verb, Place place, Rng &rng) const;
  bool drawWork(model::Step &step, Place place, Rng &rng) const;
  bool drawSymbol(model::Step &step, Place place, Rng &rng) const;
  const Object *drawUse(model::Step &step, Kind kind, Place place, Rng &rng,
                        const Object *beside = nullptr) const;
  bool drawName(model::Step &step, Kind kind, Place place) const;
  void drawDevice(model::Step &step, const Object &context, Rng &rng) const;
  std::vector<std::uint8_t> drawDevices(Rng &rng) const;

  bool allowsUses(const model::Step &step, Place place) const;
  void applyToObjects(const model::Step &step, Place place);
  static bool usable(const Object &object, Place place);
  static bool mayChange(const Library &library, Place place);
  const Object &object(std::string_view name) const;
  const Library &library(std::string_view name) const;

  Features features_;
  unsigned threads_;
  bool severalDevices_, callSites_;
  /// What independent draws seldom give: one launch again and again, and threads at the runtime's
  /// two ends.
  bool repeats_, racesAtStart_, racesAtExit_;
  std::optional<model::Step> repeated_;
  std::array<unsigned, static_cast<std::size_t>(model::Verb::Recover) + 1> weights_{};
  std::vector<Object> objects_;
  std::vector<Library> libraries_;
  Place place_;
  model::Verb latest_{};
  std::uint32_t blocks_ = 0, exitBlock_ = 0, adoptBlock_ = 0;
  unsigned steps_ = 0, stepsInThread_ = 0;
};

} // namespace tenure::properties
