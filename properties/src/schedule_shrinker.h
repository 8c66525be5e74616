#pragma once

#include "tenure/checker/program_runner.h"

namespace tenure::properties {

using Choices = std::vector<scheduler::Choice>;

/// How many of them have another thread run than usual.
std::size_t switchesIn(const Choices &choices);

/// Looks for fewer choices, and above all fewer switches, with which a program still breaks `rule`.
/// `usual` is the request for a run with no choices, and `length` is that run's.
Choices shrink(Choices choices, model::Rule rule, checker::ProgramRunner &runner,
               const checker::CaseRequest &usual, const scheduler::QuestionCounts &length);

} // namespace tenure::properties
