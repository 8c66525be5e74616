#pragma once

#include "executor/actor.h"
#include "executor/expectations.h"
#include "tenure/models/judge.h"

namespace tenure::scenario {

/// One run of one scenario: a fresh subject, over fresh devices, before the three witnesses.
class Case {
public:
  Case(Executor::Stage &stage, const Scenario &scenario, Strategy &strategy);

  void run();

private:
  void runBlock(Index begin, Index end);
  void witness(Index begin, Index end);
  void overlook(std::span<model::Observation> round);
  void takeCensus(bool last);
  void installHooks();
  std::string describe(unsigned thread) const;

  Executor::Stage &stage_;
  const model::Script script_;
  const CachePolicy cache_;
  std::vector<model::Observation> seen_;
  model::Situations reached_;
  Director director_;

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
  std::optional<Actor> actor_;
};

} // namespace tenure::scenario
