#include "scenario_chooser.h"

#include "tenure/validation/scheduled.h"

namespace tenure::executor {

// A `with` line counts a block's threads from 0, and the scheduler from 1, after the main thread.
std::vector<scheduler::Choice> choicesOf(const Scenario &scenario) {
  std::vector<scheduler::Choice> all;
  for (Index step = 0; step < scenario.lines.size(); ++step)
    for (const auto &[topic, op, occurrence, answer] : scenario.lines[step].choices)
      all.push_back({step, validation::topicOf(topic), validation::pointOf(op), occurrence,
                     topic == Topic::Switch ? answer + 1 : answer});
  return all;
}

Choice withLineOf(const scheduler::Choice &choice) {
  return {validation::topicOf(choice.topic), validation::opOf(choice.point), choice.occurrence,
          choice.topic == scheduler::Topic::Switch ? choice.answer - 1 : choice.answer};
}

ScenarioChooser::ScenarioChooser(const Scenario &scenario, Strategy &strategy,
                                 const scheduler::Scheduler &scheduler, RunLog &log,
                                 model::Situations &reached)
    : scheduler::ChoiceRecorder(choicesOf(scenario), strategy, log.choices),
      lines_(scenario.lines.size()), scheduler_(scheduler), log_(log), reached_(reached) {}

void ScenarioChooser::enter(Index step) {
  latest_ = scheduler_.current();
  steps_[latest_] = step;
  // The teardown has no lines to keep answers on.
  scheduler::ChoiceRecorder::enter(scheduler_.current(), step < lines_ ? step : scheduler::noScope);
  log_.enter(step);
  log_.record({.step = step});
}

unsigned ScenarioChooser::choose(const mock::Question &question) {
  return validation::askAs(scheduler_.current(), question,
                           [this](const auto &asked) { return decide(asked, {}); });
}

bool ScenarioChooser::saw(Topic topic, Op op, unsigned answer) {
  return validation::askAs(scheduler_.current(), {topic, op},
                           [&](const auto &asked) { return decide(asked, answer); }) != 0;
}

void ScenarioChooser::touches(scheduler::ThreadId thread, const void *object) {
  log_.enter(step(thread)); // After a switch, a crash is this thread's step's.
  scheduler::ChoiceRecorder::touches(thread, object);
}

void ScenarioChooser::chose(const scheduler::Choice &made, bool scripted) {
  using enum model::Situation;
  const Choice choice = withLineOf(made);
  if (choice.topic == Topic::Reuse) {
    reached_.mark(ContextAtReusedAddress, choice.op == Op::CreateContext);
    reached_.mark(ProgramAtReusedAddress, choice.op == Op::CreateProgram);
    reached_.mark(LibraryAtReusedAddress, choice.op == Op::Map);
    reached_.mark(HeapObjectAtReusedAddress, choice.op == Op::New);
  } else if (choice.topic == Topic::Fault) {
    improvisedFault_ = improvisedFault_ || !scripted;
    if (choice.op == Op::New && choice.answer > scheduler::lastPassingFault)
      touches(scheduler_.current(), nullptr); // Every thread's allocations fail from here on.
    reached_.mark(FaultInjected);
    reached_.mark(DeviceLost, choice.answer == static_cast<unsigned>(mock::Fault::LostDevice));
  } else if (choice.topic == Topic::Switch) {
    ++log_.totals.switches;
    if (log_.detailed)
      log_.stacks.add(scheduler::StackLog::Role::Choice, scheduler_.current(),
                      log_.choices.items().size() - 1);
  }
}

void ScenarioChooser::countMisfits(const Setup &setup) const {
  using scheduler::Topic;
  for (const scheduler::Choice &choice : unused()) {
    const bool followed = !(setup.gpu && choice.topic == Topic::Reuse &&
                            choice.point.is(scheduler::PointKind::Call)) &&
                          !(setup.freeThreads && choice.topic == Topic::Switch);
    if (followed && log_.misfits++ == 0)
      log_.firstMisfit = choice.scope;
  }
}

} // namespace tenure::executor
