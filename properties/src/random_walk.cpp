// A random walk over schedules: at each point, switch with a fixed chance. Every schedule can come
// up, but one that needs a thread held back for long is rare; PCT is for those.
#include "schedule.h"

namespace tenure::properties {
namespace {

class RandomWalk final : public Schedule {
public:
  explicit RandomWalk(unsigned perMille) : perMille_(perMille) {}

  unsigned next(const mock::Question &question, Rng &rng) override {
    const bool free = question.op >= mock::Op::Start;
    return free || rng.perMille(perMille_) ? rng.bitOf(question.answers) : question.usual;
  }

private:
  unsigned perMille_;
};

} // namespace

std::unique_ptr<Schedule> randomWalk(unsigned switchesPerMille) {
  return std::make_unique<RandomWalk>(switchesPerMille);
}

} // namespace tenure::properties
