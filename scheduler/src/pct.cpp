// Burckhardt, Kothari, Musuvathi and Nagarakatte, "A randomized scheduler with probabilistic
// guarantees of finding bugs" (ASPLOS 2010). The runnable thread of highest priority always runs,
// and at `depth - 1` random points the running one drops below all others. A bug that needs `depth`
// orderings among n threads and k points is met with a chance of at least 1 / (n * k^(depth - 1)).
#include "thread_policy.h"

#include <optional>
#include <vector>

namespace tenure::scheduler {
namespace {

class Pct final : public ThreadPolicy {
public:
  Pct(unsigned depth, unsigned length, PointFilter points)
      : changes_(depth - 1), length_(length), points_(points) {}

  ThreadId next(const Question &question, Rng &rng) override {
    const bool begins = question.point.is(PointKind::Start) || !position_;
    if (begins)
      priorities_.clear();
    for (const ThreadId thread : question.answers)
      if (std::optional<int> &priority = priorityOf(thread); !priority)
        priority = static_cast<int>(rng.below(4096));
    if (begins) {
      for (unsigned &change : changes_)
        change = rng.below(length_);
      position_ = 0;
    } else if (isAmong(question.point, points_) &&
               std::ranges::count(changes_, (*position_)++) != 0) {
      demote(question.usual);
    }
    ThreadId best = question.usual;
    for (const ThreadId thread : question.answers)
      if (priorities_[thread] > priorities_[best])
        best = thread;
    return best;
  }

  void demote(ThreadId thread) override { priorityOf(thread) = --lowest_; }

private:
  std::optional<int> &priorityOf(ThreadId thread) {
    priorities_.resize(std::max<std::size_t>(priorities_.size(), thread + 1));
    return priorities_[thread];
  }

  /// A thread gets one when it is first seen. Each group of threads starts afresh.
  std::vector<std::optional<int>> priorities_;
  int lowest_ = 0;
  std::vector<unsigned> changes_;
  unsigned length_;
  std::optional<unsigned> position_;
  PointFilter points_;
};

} // namespace

std::unique_ptr<ThreadPolicy> pct(unsigned depth, unsigned length, PointFilter points) {
  return std::make_unique<Pct>(depth, length, points);
}

} // namespace tenure::scheduler
