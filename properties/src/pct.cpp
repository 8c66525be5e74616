// Burckhardt, Kothari, Musuvathi and Nagarakatte, "A randomized scheduler with probabilistic
// guarantees of finding bugs" (ASPLOS 2010). The runnable thread of highest priority always runs,
// and at `depth - 1` random points the running one drops below all others. A bug that needs `depth`
// orderings among n threads and k points is met with a chance of at least 1 / (n * k^(depth - 1)).
#include "schedule.h"

#include <algorithm>
#include <vector>

namespace tenure::properties {
namespace {

class Pct final : public Schedule {
public:
  Pct(unsigned depth, unsigned points, bool onlyCalls)
      : changes_(depth - 1), points_(points), onlyCalls_(onlyCalls) {}

  unsigned next(const mock::Question &question, Rng &rng) override {
    if (question.op == mock::Op::Start)
      begin(question.answers, rng);
    else if ((!onlyCalls_ || question.op < mock::Op::New) &&
             std::ranges::count(changes_, point_++) != 0)
      yields(question.usual);
    unsigned best = question.usual;
    for (std::uint64_t rest = question.answers; rest != 0; rest &= rest - 1)
      if (const auto thread = static_cast<unsigned>(std::countr_zero(rest));
          priorities_[thread] > priorities_[best])
        best = thread;
    return best;
  }

  void yields(unsigned thread) override { priorities_.at(thread) = --lowest_; }

private:
  void begin(std::uint64_t threads, Rng &rng) {
    for (; threads != 0; threads &= threads - 1)
      priorities_[static_cast<std::size_t>(std::countr_zero(threads))] =
          static_cast<int>(rng.below(4096));
    for (unsigned &change : changes_)
      change = rng.below(points_);
    point_ = 0;
  }

  std::array<int, 64> priorities_{};
  int lowest_ = 0;
  std::vector<unsigned> changes_;
  unsigned points_, point_ = 0;
  bool onlyCalls_;
};

} // namespace

std::unique_ptr<Schedule> pct(unsigned depth, unsigned points, bool onlyCalls) {
  return std::make_unique<Pct>(depth, points, onlyCalls);
}

} // namespace tenure::properties
