#include "tenure/properties/generator.h"

#include "generator_state.h"

#include "tenure/scheduler/strategies.h"
#include "tenure/validation/scheduled.h"

#include <rapidcheck.h>
#include <rapidcheck/state.h>

namespace tenure::properties {
namespace {

/// One step, as a command of `rc::state`. Running it writes it into the scenario, which the
/// executor then runs: a parallel block cannot be run a command at a time.
class Command final : public rc::state::Command<GeneratorState, Scenario> {
public:
  explicit Command(scenario::Line line) : line_(std::move(line)) {}

  void checkPreconditions(const GeneratorState &state) const override {
    if (!state.allows(line_))
      RC_DISCARD("the step names something that is not there");
  }
  void apply(GeneratorState &state) const override { state.apply(line_); }
  void run(const GeneratorState & /*state*/, Scenario &scenario) const override {
    scenario.lines.push_back(line_);
  }
  void show(std::ostream &out) const override { out << scenario::write(line_.step); }

private:
  scenario::Line line_;
};

using Commands = rc::state::Commands<Command::CommandType>;

rc::Gen<Commands::value_type> nextCommand(const GeneratorState &state) {
  // RapidCheck draws from this at once, while `state` is as it is now.
  return [&state](const rc::Random &random, int /*size*/) {
    Rng rng(random);
    return rc::shrinkable::just<Commands::value_type>(
        std::make_shared<const Command>(state.draw(rng)));
  };
}

/// After an exit nearly every step is refused in the same way, so a few are enough.
void endSoonAfterExit(Scenario &scenario) {
  constexpr std::ptrdiff_t stepsAfterExit = 6;
  const auto exit = std::ranges::find(scenario.lines, model::Verb::Exit,
                                      [](const scenario::Line &line) { return line.step.verb; });
  scenario.lines.erase(std::ranges::next(exit, 1 + stepsAfterExit, scenario.lines.end()),
                       scenario.lines.end());
}

rc::Shrinkable<Case> generate(const Scope &scope, rc::Random random, int size) {
  Rng rng(random.split());
  Rng shared(scope.librarySeed ? rc::Random(*scope.librarySeed) : random.split());
  const std::uint64_t seed = random.split().next();
  const bool faults = scope.faults && rng.percent(60);
  Features features(scope.stepSet, /*mayBeLarge=*/!scope.librarySeed, shared);
  features.extras = scope.extraSteps;
  std::vector<model::Step> declarations = drawSettings(scope, faults, rng);
  std::ranges::move(drawLibraries(features, shared), std::back_inserter(declarations));
  const GeneratorState initial(features, declarations, scope.threads, rng);

  const auto toCase = [=](const Commands &commands) {
    Case generated{{}, seed, faults};
    generated.scenario.lines.reserve(declarations.size() + commands.size());
    for (const model::Step &step : declarations)
      generated.scenario.lines.push_back({.step = step});
    for (const auto &command : commands)
      command->run(initial, generated.scenario);
    endSoonAfterExit(generated.scenario);
    return generated;
  };
  // Commands and buffers need more steps before anything can go wrong.
  const int steps = features.large ? 200 + size : features.graph ? size + (size / 2) : size;
  return rc::shrinkable::map(rc::state::gen::commands(initial, nextCommand)(random, steps), toCase);
}

} // namespace

std::unique_ptr<executor::Strategy> Case::strategy() const {
  return scheduler::randomStrategy(
      {seed, faults, validation::callKinds, validation::pointOf(mock::Op::CreateProgram).call, {}});
}

void showValue(const Case &generated, std::ostream &out) {
  out << scenario::write(generated.scenario);
}

rc::Gen<Case> cases(const Scope &scope) {
  return [scope](const rc::Random &random, int size) { return generate(scope, random, size); };
}

Case caseAt(const Scope &scope, std::uint64_t seed, std::uint64_t number) {
  // A step costs far more in a parallel block, and races need few steps.
  const int size = scope.threads > 1 ? 40 : 120;
  return generate(scope, rc::Random({seed, number, 0, 0}), size).value();
}

} // namespace tenure::properties
