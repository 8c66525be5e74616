#include "tenure/scheduler/strategies.h"

namespace tenure::scheduler {
namespace {

class Nearby final : public Strategy {
public:
  Nearby(std::vector<Choice> known, Rng rng, const NearbyOptions &options)
      : rng_(rng), known_(std::move(known)), left_(options), rate_(rng_.oneOf({15U, 40U, 100U})) {}

  unsigned choose(const Question &question) override {
    const auto like = std::ranges::find_if(known_, [&](const Choice &choice) {
      return choice.topic == question.topic && choice.point == question.point;
    });
    if (question.topic == Topic::Switch || question.topic == Topic::Timeout)
      return nextThread(question, like != known_.end());
    if (like == known_.end() || !question.allows(like->answer))
      return question.usual;
    if (question.topic != Topic::Fault)
      return rng_.percent(75) ? like->answer : question.usual;
    if (left_.mostFaults == 0 || !rng_.perMille(question.point.is(PointKind::New) ? rate_ : 400))
      return question.usual;
    --left_.mostFaults;
    return like->answer;
  }

  bool mayReuse() const override {
    return std::ranges::count(known_, Topic::Reuse, &Choice::topic) != 0;
  }

private:
  bool switches(Point point, bool likeKnown) {
    if (left_.length) // From one to a few in a run, and more where the known ones are.
      return rng_.chance(likeKnown || point.isBoundary() ? 4 : 1,
                         ((left_.length->switches + left_.length->timeouts) * 40ULL / rate_) + 6);
    const bool rare = !point.is(PointKind::Lock, PointKind::Atomic, PointKind::Access);
    return rng_.perMille(rare && (likeKnown || point.isBoundary()) ? 400 : rate_);
  }

  ThreadId nextThread(const Question &question, bool likeKnown) {
    if (left_.mostSwitches == 0 || !switches(question.point, likeKnown))
      return question.usual;
    --left_.mostSwitches;
    return rng_.pickIf(question.answers, [&](ThreadId thread) { return thread != question.usual; });
  }

  Rng rng_;
  std::vector<Choice> known_;
  NearbyOptions left_;
  unsigned rate_;
};

} // namespace

std::unique_ptr<Strategy> nearbyStrategy(std::vector<Choice> known, Rng rng,
                                         const NearbyOptions &options) {
  return std::make_unique<Nearby>(std::move(known), rng, options);
}

} // namespace tenure::scheduler
