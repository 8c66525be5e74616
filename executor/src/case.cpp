#include "case.h"

#include "gpu/devices.h"
#include "tenure/executor/checkpoint.h"
#include "tenure/scheduler/hooks.h"
#include "tenure/scheduler/sanitizers.h"

#include <fmt/core.h>

#include <algorithm>

namespace tenure::executor {
namespace {

model::Script withTeardown(const Scenario &scenario) {
  model::Script script = scenario.resolve();
  script.addTeardown();
  return script;
}

CachePolicy policyOf(const model::Script &script, const ExecutorState &state) {
  if (!script.cacheLimit)
    return state.external ? CachePolicy() : state.setup.settings.cache;
  return {*script.cacheLimit == model::noLimit ? CachePolicy::unlimited : *script.cacheLimit};
}

} // namespace

Case::Case(ExecutorState &state, const Scenario &scenario, Strategy &strategy)
    : state_(state), script_(withTeardown(scenario)), cache_(policyOf(script_, state)),
      seen_(script_.actions.size()),
      choices_(scenario, strategy, state.scheduler, state.log, reached_),
      devices_(state.setup.gpu ? devicesOnGpu(state, choices_, script_.capacity)
                               : mock::Mock::create({&choices_, script_.capacity})),
      faults_(*devices_, choices_),
      ledger_(faults_, std::bind_front(&ExecutorState::found, &state), devices_.get()),
      interceptor_(ledger_, *devices_, state, script_, choices_, seen_),
      audit_(script_, ledger_, cache_),
      // Without a `cache` line, `expect programs` assumes the default policy.
      expectations_(script_, seen_, *devices_, ledger_,
                    script_.cacheLimit || cache_.limit == CachePolicy::unlimited) {
  installHooks();
  // Making the subject belongs to no line, so like the teardown it makes no choices.
  choices_.enter(static_cast<Index>(script_.actions.size() - 1));
  adapter_ = AdapterPath::in(state.library, interceptor_, *devices_,
                             std::bind_front(&ExecutorState::found, &state));
  Offload &offload = adapter_ ? adapter_->top() : interceptor_;
  interpreter_.emplace(StepInterpreter::Parts{state, script_, seen_, choices_, faults_,
                                              interceptor_, offload, adapter_.get(), audit_},
                       cache_);
  model_.emplace(model::ModelInput{script_, seen_, claims(), reached_});
}

model::Claims Case::claims() const {
  return {.cacheLimit =
              static_cast<std::uint32_t>(std::min<std::size_t>(cache_.limit, model::noLimit)),
          .buildsOnce = state_.claims(TENURE_BUILDS_ONCE),
          .warmLaunches = state_.claims(TENURE_WARM_LAUNCHES),
          .releasesAtOnce = state_.claims(TENURE_RELEASES_AT_ONCE),
          .recoversFromFaults = !state_.external,
          .waitsOnlyIfNeeded = state_.claims(TENURE_UNLOAD_NEVER_WAITS),
          .remembersEnds = !state_.external,
          .listsObjects = !state_.external,
          .kernelsHoldContext = interpreter_->kernelsHoldContext(),
          .syclEvents = interpreter_->hasSyclEvents()};
}

void Case::installHooks() {
  failsAllocation_ = [this] {
    const bool fails = !state_.external && faults_.failsAllocation();
    model::Observation &seen = seen_[choices_.step()];
    (choices_.onSubjectThread() ? seen.workerFaults : seen.faults) += fails ? 1 : 0;
    return fails;
  };
  state_.scheduler.begin(
      {.strategy = &choices_,
       .fail = std::bind_front(&ExecutorState::stuck, &state_),
       .describe = std::bind_front(&Case::describe, this),
       .awaitOutside = [this] { return interpreter_ && interpreter_->openGates(); }});
  state_.heap.begin(!scheduler::sanitizers::hasAddressSanitizer() || choices_.mayReuse());
  scheduler::hooks = {&state_.scheduler, &state_.heap, state_.memory ? &*state_.memory : nullptr,
                      false, &failsAllocation_};
  if (!state_.memory)
    return;
  const bool passesRaces = std::ranges::count(state_.setup.suppressions, model::Rule::DataRace,
                                              &report::Suppression::rule) != 0;
  state_.memory->begin({.switchesAtAccesses = passesRaces,
                        .report = std::bind_front(&ExecutorState::foundInMemory, &state_)});
}

std::string Case::describe(unsigned thread) const {
  if (choices_.isSubjectThread(thread))
    return fmt::format("thread {}, the subject's own,", thread);
  const std::string step = scenario::write(script_.actions[choices_.step(thread)].step);
  return thread == scheduler::mainThread ? fmt::format("'{}'", step)
                                         : fmt::format("thread {} in '{}'", thread, step);
}

void Case::run() {
  const auto size = static_cast<Index>(script_.actions.size());
  for (Index begin = 0, end = 0; begin < size; begin = end) {
    const std::uint32_t block = script_.actions[begin].block;
    for (end = begin + 1; block != 0 && end < size && script_.actions[end].block == block;)
      ++end;
    if (block == 0)
      interpreter_->perform(begin);
    else
      runBlock(begin, end);
    interpreter_->settle(begin, end);
    // After a finding the steps go on unchecked, so that everything is unloaded and released.
    if (!state_.log.hasFinding() && !state_.pastTheModel)
      checkSteps(begin, end);
  }
  interpreter_.reset();
  adapter_.reset();
  devices_->finishWork(); // After a failed shutdown, so that its host callbacks are released.
  if (!state_.external || state_.external->calls().reset != nullptr) {
    ledger_.close();
    if (state_.memory)
      state_.memory->checkLeaks([&] { return state_.memory->variables(); });
  }
  state_.pages.clear();
  state_.log.totals.handOffs += state_.scheduler.progress().handOffs;
  choices_.countMisfits(state_.setup);
  for (std::size_t i = 0; i < reached_.bits.size(); ++i)
    state_.log.totals.reached[i] += reached_.bits[i] ? 1U : 0U;
}

void Case::runBlock(Index begin, Index end) {
  Scheduler &scheduler = state_.scheduler;
  std::array<Index, limits::threads + 1> first{};
  std::vector<scheduler::ThreadId> threads;
  bool exits = false;
  for (Index step = end; step-- > begin;) {
    const unsigned thread = script_.actions[step].thread;
    first[thread] = step;
    if (threads.empty() || threads.back() != thread)
      threads.push_back(thread);
    exits = exits || script_.actions[step].step.verb == model::Verb::Exit;
  }
  const std::size_t sleeps = scheduler.progress().notificationWaits;
  interpreter_->copyHandlesForBlock(begin, end);
  choices_.enter(begin);
  state_.blocks.run(threads, [&](unsigned thread) {
    for (Index step = first[thread]; step < end && script_.actions[step].thread == thread; ++step) {
      if (step != first[thread])
        scheduler.point({scheduler::PointKind::End}, &first[thread]);
      interpreter_->perform(step);
    }
  });
  // Unless it is exiting, the runtime sleeps only to wait for a build.
  reached_.mark(model::Situation::ThreadWaitsForBuild,
                !exits && scheduler.progress().notificationWaits != sleeps);
  state_.log.enter(end - 1);
}

void Case::checkSteps(Index begin, Index end) {
  if (const auto &observer = state_.setup.observer)
    return observer({script_, audit_.linkNames(), seen_, begin, end, interpreter_->snapshot()});
  try {
    if (end - begin > 1 || script_.actions[begin].step.acts()) {
      state_.log.inModel.store(true, std::memory_order_relaxed);
      if (const auto violation = model_->checkSteps(begin, end))
        throw model::Violation(*violation);
      state_.log.inModel.store(false, std::memory_order_relaxed);
      checkLiveObjects(end == script_.actions.size());
    }
    if (!(state_.setup.expectOnlyWithoutFaults && choices_.improvisedFault()))
      expectations_.check(begin, end);
  } catch (const model::Violation &violation) {
    state_.found(violation);
  } catch (const model::TooManyOrders &) {
    ++state_.log.totals.undecided;
    state_.pastTheModel = true;
  }
  state_.log.inModel.store(false, std::memory_order_relaxed);
}

/// This reads everything that is alive. It runs after every step while that is little, and else as
/// often as keeps the total time linear in the steps.
void Case::checkLiveObjects(bool last) {
  constexpr std::size_t little = 256;
  constexpr std::size_t budgetPerStep = 2;
  if (liveCheckCost_ > little && ++stepsSinceLiveCheck_ * budgetPerStep < liveCheckCost_ && !last)
    return;
  stepsSinceLiveCheck_ = 0;
  const Snapshot snapshot = interpreter_->snapshot();
  liveCheckCost_ = script_.symbols.size() + script_.libraries.size() + snapshot.definitions.size() +
                   snapshot.contexts.size() + snapshot.warmKernels.size() + model_->size();
  if (state_.external)
    audit_.checkPrograms(snapshot);
  else
    audit_.check(snapshot, live_);
  live_.programs = ledger_.livePrograms();
  live_.reports = interpreter_->reports();
  live_.nativeContexts = interceptor_.liveContexts();
  if (const auto violation = model_->checkLiveObjects(live_))
    throw model::Violation(*violation);
}

} // namespace tenure::executor
