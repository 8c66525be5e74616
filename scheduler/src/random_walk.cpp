// A random walk over schedules: at each point, switch with a fixed chance. Every schedule can come
// up, but one that needs a thread held back for long is rare; PCT is for those.
#include "thread_policy.h"

namespace tenure::scheduler {
namespace {

class RandomWalk final : public ThreadPolicy {
public:
  RandomWalk(unsigned times, unsigned total, PointFilter points)
      : times_(times), total_(total), points_(points) {}

  ThreadId next(const Question &question, Rng &rng) override {
    return question.point.isBoundary() ||
                   (isAmong(question.point, points_) && rng.chance(times_, total_))
               ? rng.pick(question.answers)
               : question.usual;
  }

private:
  unsigned times_, total_;
  PointFilter points_;
};

} // namespace

std::unique_ptr<ThreadPolicy> randomWalk(unsigned times, unsigned total, PointFilter points) {
  return std::make_unique<RandomWalk>(times, total, points);
}

} // namespace tenure::scheduler
