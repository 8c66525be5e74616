#pragma once

#include "tenure/scenarios/scenario.h"
#include "tenure/scheduler/choice_log.h"

namespace tenure::executor {

using mock::Op;
using mock::Topic;
using model::Index;
using scenario::Choice;
using scenario::Line;
using scenario::Scenario;
using scheduler::Strategy;
namespace limits = scenario::limits;

/// The steps that a subject can run. The basic ones are those that `tenure/subject.h` can say.
/// `All` are those of the core, and `WithGraph` adds those on host tasks.
enum class StepSet : std::uint8_t { All, Basic, BasicWithUniqueNames, WithGraph };
constexpr bool isBasic(StepSet set) { return set != StepSet::All && set != StepSet::WithGraph; }

/// A scenario's `with` lines as the scheduler's choices. The scope of each is its step.
std::vector<scheduler::Choice> choicesOf(const Scenario &scenario);
Choice withLineOf(const scheduler::Choice &choice);

} // namespace tenure::executor
