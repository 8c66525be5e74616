// Partial-order sampling (Yuan, Yang and Gu, CAV 2018) gives each pending operation a random
// priority, and runs the highest. Here the priority belongs to the operation's place in the code,
// so threads that do the same thing are held back together. A bug that needs all of a hundred like
// threads to be in one place is then as likely as if there were one of them.
#include "thread_policy.h"

#include <unordered_map>
#include <vector>

namespace tenure::scheduler {
namespace {

class SitePriority final : public ThreadPolicy {
public:
  explicit SitePriority(SiteOptions options) : options_(options) {}

  ThreadId next(const Question &question, Rng &rng) override {
    threads_.resize(std::max<std::size_t>(
        {threads_.size(), question.thread + 1, std::ranges::max(question.answers) + 1}));
    Thread &self = threads_[question.thread];
    if (ranks(self, question))
      arrive(self, question, rng);
    ThreadId best = question.usual;
    for (const ThreadId thread : question.answers)
      if (threads_[thread].priority > threads_[best].priority)
        best = thread;
    return best;
  }

  void demote(ThreadId thread) override {
    if (thread >= threads_.size())
      return;
    threads_[thread].spawning = false;
    priorities_[threads_[thread].site] = threads_[thread].priority = --lowest_;
  }

private:
  static constexpr int highest = 4096;
  struct Thread {
    std::uint64_t site = 0;
    /// A new thread first runs to its first operation.
    int priority = highest;
    bool spawning = false;
  };

  bool ranks(const Thread &self, const Question &question) const {
    if (question.inPrebuiltCode && !options_.ranksPrebuiltCode)
      return false;
    // To wait for a lock is part of taking it.
    if (question.point.is(PointKind::Block) && self.site != 0 && !self.spawning)
      return false;
    if (options_.ranksReads || self.site == 0)
      return true;
    return question.point.is(PointKind::Access)
               ? question.writes
               : !question.point.is(PointKind::Unlock, PointKind::New, PointKind::Free);
  }

  void arrive(Thread &self, const Question &question, Rng &rng) {
    self.site = options_.countsVisits ? mix(self.site, question.site) : question.site;
    const auto [site, added] = priorities_.try_emplace(self.site, 0);
    if (added)
      site->second = static_cast<int>(rng.below(highest));
    // Unless it keeps starting threads, the first of them end before the last begin.
    self.spawning = question.point.is(PointKind::Spawn) ||
                    (self.spawning && !question.point.is(PointKind::Join, PointKind::Block));
    self.priority = options_.spawnsFirst && self.spawning ? highest + 1 : site->second;
  }

  SiteOptions options_;
  std::vector<Thread> threads_;
  std::unordered_map<std::uint64_t, int> priorities_;
  int lowest_ = 0;
};

} // namespace

std::unique_ptr<ThreadPolicy> sitePriority(SiteOptions options) {
  return std::make_unique<SitePriority>(options);
}

} // namespace tenure::scheduler
