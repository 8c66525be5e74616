#pragma once

#include "expectations.h"
#include "step_interpreter.h"
#include "tenure/models/judge.h"

namespace tenure::executor {

/// One run of one scenario: a fresh subject, over fresh devices, before the three witnesses.
class Case {
public:
  Case(ExecutorState &state, const Scenario &scenario, Strategy &strategy);

  void run();

private:
  void runBlock(Index begin, Index end);
  void witness(Index begin, Index end);
  void overlook(std::span<model::Observation> round);
  void takeCensus(bool last);
  void installHooks();
  std::string describe(unsigned thread) const;

  ExecutorState &state_;
  const model::Script script_;
  const CachePolicy cache_;
  std::vector<model::Observation> seen_;
  model::Situations reached_;
  ChoiceRecorder choices_;

  // The offload layers, from the bottom up.
  std::unique_ptr<mock::Mock> devices_;
  mock::Faults faults_;
  mock::Ledger ledger_;
  Gate gate_;

  model::Judge judge_;
  Audit audit_;
  Expectations expectations_;
  model::Census census_;
  /// How many things the latest census went through.
  std::size_t censusCost_ = 0;
  std::size_t stepsSinceCensus_ = 0;
  bool afterFault_ = false;
  std::optional<StepInterpreter> interpreter_;
};

} // namespace tenure::executor
