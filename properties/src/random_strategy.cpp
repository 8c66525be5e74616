// The answers of a search. Each case draws its own rates, so that some cases have none of a kind of
// event and others have much of it.
#include "schedule.h"
#include "tenure/properties/generator.h"

namespace tenure::properties {
namespace {

using mock::Op;
using mock::Topic;

class RandomStrategy final : public executor::Strategy {
public:
  RandomStrategy(std::uint64_t seed, bool faults) : rng_(rc::Random(seed)) {
    if (rng_.percent(50)) {
      schedule_ = randomWalk(rng_.oneOf({20U, 60U, 200U}));
    } else {
      const unsigned depth = rng_.oneOf({2U, 2U, 3U, 4U});
      const unsigned points = rng_.oneOf({20U, 50U, 150U});
      const bool onlyCalls = seed % 2 != 0;
      schedule_ = pct(depth, onlyCalls ? points / 8 : points, onlyCalls);
    }
    reuse_ = rng_.oneOf({0U, 0U, 400U, 1000U});
    completion_ = rng_.oneOf({0U, 0U, 150U, 600U});
    loader_ = rng_.oneOf({0U, 0U, 300U});
    if (!faults)
      return;
    callFaults_ = rng_.oneOf({0U, 10U, 40U});
    allocationFaults_ = rng_.oneOf({0U, 3U, 15U});
    weakCall_ = rng_.percent(30) ? Op::CreateProgram
                                 : static_cast<Op>(rng_.below(static_cast<unsigned>(Op::New)));
  }

  unsigned choose(const mock::Question &question) override {
    switch (question.topic) {
    case Topic::Switch:
      return schedule_->next(question, rng_);
    case Topic::Reuse:
      return rng_.perMille(reuse_) ? 1 : 0;
    case Topic::Completion:
      return rng_.perMille(completion_) ? 1 : 0;
    case Topic::Loader:
      return rng_.perMille(loader_) ? 1 : 0;
    case Topic::Fault:
      break;
    }
    const unsigned rate = question.op == Op::New ? allocationFaults_ : callFaults_;
    if (!rng_.perMille(question.op == weakCall_ ? 250 : rate))
      return 0;
    // The lasting kinds leave little of a case to test, so they are the rarer.
    constexpr std::uint64_t passing = 0b110;
    return rng_.bitOf(question.answers & (rng_.percent(70) ? passing : ~1ULL));
  }

  void yields(unsigned thread) override { schedule_->yields(thread); }
  bool mayReuse() const override { return reuse_ != 0; }
  bool followsGpu() const override { return true; }

private:
  Rng rng_;
  std::unique_ptr<Schedule> schedule_;
  // Per mille.
  unsigned reuse_ = 0, completion_ = 0, loader_ = 0, callFaults_ = 0, allocationFaults_ = 0;
  /// One kind of call fails far more often than the rest.
  std::optional<Op> weakCall_;
};

} // namespace

std::unique_ptr<executor::Strategy> Case::strategy() const {
  return std::make_unique<RandomStrategy>(seed, faults);
}

} // namespace tenure::properties
