#include "tenure/scheduler/strategies.h"

#include "thread_policy.h"

namespace tenure::scheduler {
namespace {

class RandomStrategy final : public Strategy {
public:
  explicit RandomStrategy(const RandomOptions &options) : rng_(rc::Random(options.seed)) {
    policy_ = options.length ? fittedPolicy(*options.length) : shortPolicy(options.seed % 2 != 0);
    reuse_ = rng_.oneOf({0U, 0U, 400U, 1000U});
    completion_ = rng_.oneOf({0U, 0U, 150U, 600U});
    loader_ = rng_.oneOf({0U, 0U, 300U});
    if (options.length) {
      fairFrom_ = 2000 + (std::uint64_t{20} * options.length->switches);
      fairFromThread_ = 32 + (2 * options.length->lastThread);
      spurious_ = rng_.oneOf({0U, 0U, 50U, 300U});
      timeouts_ = rng_.oneOf({0U, 2U, options.length->timeouts + 2, options.length->timeouts + 2});
    }
    if (!options.faults)
      return;
    if (options.length) {
      callFaults_ = rng_.oneOf({0U, 1U, 1U, 2U});
      callsPerRate_ = options.length->faults + 1;
      return;
    }
    callFaults_ = rng_.oneOf({0U, 10U, 40U});
    allocationFaults_ = rng_.oneOf({0U, 3U, 15U});
    afterFault_ = rng_.oneOf({0U, 0U, 250U});
    weakCall_ = {PointKind::Call, rng_.percent(30)
                                      ? options.keyCall
                                      : static_cast<std::uint8_t>(rng_.below(options.callKinds))};
  }

  unsigned choose(const Question &question) override {
    switch (question.topic) {
    case Topic::Switch:
      if (++switches_ == fairFrom_ || question.thread >= fairFromThread_) {
        policy_ = randomWalk(1, 8, PointFilter::All);
        fairFromThread_ = noThread;
      }
      return policy_->next(question, rng_);
    case Topic::Timeout:
      return timeout(question);
    case Topic::Waiter:
      return rng_.pick(question.answers);
    case Topic::Spurious:
      return rng_.perMille(spurious_) ? 1 : 0;
    case Topic::Reuse:
      return rng_.perMille(reuse_) ? 1 : 0;
    case Topic::Completion:
      return rng_.perMille(completion_) ? 1 : 0;
    case Topic::Loader:
      return rng_.perMille(loader_) ? 1 : 0;
    case Topic::Fault:
      return fault(question);
    case Topic::Stale:
      if (!stale_)
        stale_ = rng_.oneOf({0U, 100U, 500U});
      return rng_.perMille(*stale_) ? rng_.pick(question.answers.subspan(1)) : 0;
    }
    return question.usual;
  }

  void yields(ThreadId thread) override { policy_->demote(thread); }
  bool mayReuse() const override { return reuse_ != 0; }
  bool acceptsRealAnswers() const override { return true; }

private:
  std::unique_ptr<ThreadPolicy> shortPolicy(bool onlyCalls) {
    if (rng_.percent(50))
      return randomWalk(rng_.oneOf({20U, 60U, 200U}), 1000, PointFilter::All);
    const unsigned depth = rng_.oneOf({2U, 2U, 3U, 4U});
    const unsigned length = rng_.oneOf({20U, 50U, 150U});
    return pct(depth, onlyCalls ? length / 8 : length,
               onlyCalls ? PointFilter::Calls : PointFilter::All);
  }

  std::unique_ptr<ThreadPolicy> fittedPolicy(const QuestionCounts &run) {
    if (run.instrumented && rng_.percent(85))
      return sitePriority({.countsVisits = rng_.percent(60),
                           .spawnsFirst = rng_.percent(90),
                           .ranksReads = rng_.percent(30),
                           .ranksPrebuiltCode = rng_.percent(50)});
    const std::array kinds{std::pair(PointFilter::All, run.switches),
                           std::pair(PointFilter::Sync, run.switchesAtSync),
                           std::pair(PointFilter::Calls, run.switchesAtCalls)};
    const auto [points, usual] = kinds[rng_.below(run.switchesAtCalls != 0 ? 3 : 2)];
    // With the usual answers the last thread runs alone and asks nothing, so other runs ask more.
    const unsigned length = (usual + 2) * rng_.oneOf({1U, 2U, 3U});
    if (rng_.percent(50))
      return pct(rng_.oneOf({1U, 2U, 2U, 3U, 3U, 4U}), length, points);
    return randomWalk(rng_.oneOf({2U, 4U, 8U, 64U}), length, points);
  }

  ThreadId timeout(const Question &question) {
    if (timeouts_ == 0 || rng_.below(timeouts_) != 0)
      return question.usual;
    policy_->demote(question.thread);
    return rng_.pickIf(question.answers, [](ThreadId thread) { return thread != noThread; });
  }

  unsigned fault(const Question &question) {
    constexpr unsigned questionsInRecovery = 6;
    unsigned rate = question.point.is(PointKind::New) ? allocationFaults_ : callFaults_;
    if (question.point == weakCall_)
      rate = 250;
    const bool recovers = recovering_ != 0;
    recovering_ -= recovers ? 1 : 0;
    if (!rng_.chance(recovers ? std::max(rate, afterFault_) : rate, callsPerRate_))
      return 0;
    recovering_ = recovers ? recovering_ : questionsInRecovery;
    // The lasting kinds leave little of a case to test, so they are the rarer.
    const unsigned worst = rng_.percent(70) ? lastPassingFault : UINT32_MAX;
    return rng_.pickIf(question.answers, [&](unsigned kind) { return kind != 0 && kind <= worst; });
  }

  Rng rng_;
  std::unique_ptr<ThreadPolicy> policy_;
  /// Priorities can starve a thread for as long as others start new work, so a run that is far
  /// longer than usual, or has far more threads, goes on under a fair policy.
  std::uint64_t switches_ = 0, fairFrom_ = 0;
  ThreadId fairFromThread_ = noThread;
  // Per mille.
  unsigned reuse_ = 0, completion_ = 0, loader_ = 0, spurious_ = 0;
  std::optional<unsigned> stale_;
  /// One in so many questions ends a wait early; none if 0.
  unsigned timeouts_ = 0;
  unsigned callFaults_ = 0, allocationFaults_ = 0, callsPerRate_ = 1000;
  /// The rate for the next few questions after a fault, so that the code which handles it fails
  /// too.
  unsigned afterFault_ = 0, recovering_ = 0;
  /// One kind of call fails far more often than the rest.
  std::optional<Point> weakCall_;
};

} // namespace

void QuestionCounts::count(const Question &question) {
  timeouts += question.topic == Topic::Timeout ? 1 : 0;
  faults += question.topic == Topic::Fault ? 1 : 0;
  lastThread = std::max(lastThread, question.thread);
  if (question.topic != Topic::Switch)
    return;
  instrumented = instrumented || question.site != 0;
  ++switches;
  switchesAtSync += isAmong(question.point, PointFilter::Sync) ? 1U : 0U;
  switchesAtCalls += isAmong(question.point, PointFilter::Calls) ? 1U : 0U;
}

std::unique_ptr<Strategy> randomStrategy(const RandomOptions &options) {
  return std::make_unique<RandomStrategy>(options);
}

} // namespace tenure::scheduler
