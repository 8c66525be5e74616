#include "nearby.h"

#include "rng.h"

#include <algorithm>

namespace tenure::properties {
namespace {

using mock::Topic;
using scenario::Choice;

class Nearby final : public executor::Strategy {
public:
  Nearby(const Scenario &original, Rng rng, std::size_t mostSwitches, bool movesFaults)
      : rng_(rng), switchesLeft_(mostSwitches),
        faultsLeft_(movesFaults ? original.count(Topic::Fault) : 0) {
    for (const scenario::Line &line : original.lines)
      known_.insert(known_.end(), line.choices.begin(), line.choices.end());
    rate_ = rng_.oneOf({15U, 40U, 100U});
  }

  unsigned choose(const mock::Question &question) override {
    const auto like = std::ranges::find_if(known_, [&](const Choice &choice) {
      return choice.topic == question.topic && choice.op == question.op;
    });
    if (question.topic == Topic::Switch)
      return nextThread(question, like != known_.end());
    if (like == known_.end() || (question.answers >> like->answer & 1) == 0)
      return question.usual;
    if (question.topic != Topic::Fault)
      return rng_.percent(75) ? like->answer : question.usual;
    if (faultsLeft_ == 0 || !rng_.perMille(question.op == mock::Op::New ? rate_ : 400))
      return question.usual;
    --faultsLeft_;
    return like->answer;
  }

  bool mayReuse() const override {
    return std::ranges::count(known_, Topic::Reuse, &Choice::topic) != 0;
  }

private:
  unsigned nextThread(const mock::Question &question, bool likeOriginal) {
    const bool rare = question.op != mock::Op::Lock && question.op != mock::Op::Atomic;
    const unsigned rate = rare && (likeOriginal || question.op >= mock::Op::Start) ? 400 : rate_;
    if (switchesLeft_ == 0 || !rng_.perMille(rate))
      return question.usual;
    --switchesLeft_;
    return rng_.bitOf(question.answers & ~(1ULL << question.usual));
  }

  Rng rng_;
  std::vector<Choice> known_;
  std::size_t switchesLeft_, faultsLeft_;
  unsigned rate_ = 0;
};

} // namespace

Attempt nearby(const Scenario &steps, const Scenario &original, std::uint64_t seed,
               std::size_t mostSwitches) {
  Rng rng{rc::Random(seed)};
  const bool movesFaults = original.count(Topic::Fault) != 0 && rng.percent(60);
  Scenario scenario = steps.without(Topic::Switch);
  return {movesFaults ? scenario.without(Topic::Fault) : std::move(scenario),
          std::make_unique<Nearby>(original, rng, mostSwitches, movesFaults)};
}

} // namespace tenure::properties
