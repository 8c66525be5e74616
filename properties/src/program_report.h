// A program's failing run as the commands report it.
#pragma once

#include "tenure/checker/program_runner.h"
#include "tenure/properties/jobs.h"
#include "tenure/properties/schedule.h"

namespace tenure::properties {

/// The finding's kind if it has one, or else the rule and the functions in which it is broken.
std::string symptomOf(const report::Finding &finding);

/// The choices of a run, with their sources if it was detailed.
Schedule scheduleOf(const checker::CaseResult &run);

/// `run` has a finding. Its reproducer is `start`, with the schedule filled in.
Found foundOf(const checker::CaseResult &run, const Schedule &schedule, report::Reproducer start);

} // namespace tenure::properties
