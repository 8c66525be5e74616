#pragma once

#include "adapter/adapter_path.h"
#include "expectations.h"
#include "step_interpreter.h"
#include "tenure/models/model.h"

namespace tenure::executor {

/// One run of one scenario: a fresh subject, over fresh devices, checked after each step.
class Case {
public:
  Case(ExecutorState &state, const Scenario &scenario, Strategy &strategy);

  void run();

private:
  void runBlock(Index begin, Index end);
  void checkSteps(Index begin, Index end);
  void checkLiveObjects(bool last);
  model::Claims claims() const;
  void installHooks();
  std::string describe(unsigned thread) const;

  ExecutorState &state_;
  const model::Script script_;
  const CachePolicy cache_;
  std::vector<model::Observation> seen_;
  model::Situations reached_;
  ScenarioChooser choices_;
  std::function<bool()> failsAllocation_;

  // The offload layers, from the bottom up.
  std::unique_ptr<mock::Mock> devices_;
  mock::Faults faults_;
  mock::Ledger ledger_;
  CallInterceptor interceptor_;
  std::unique_ptr<AdapterPath> adapter_;

  Audit audit_;
  Expectations expectations_;
  model::LiveObjects live_;
  /// How many objects the latest `checkLiveObjects` went through.
  std::size_t liveCheckCost_ = 0;
  std::size_t stepsSinceLiveCheck_ = 0;
  std::optional<StepInterpreter> interpreter_;
  std::optional<model::Model> model_;
};

} // namespace tenure::executor
