#include "tenure/properties/explorer.h"

#include "tenure/scheduler/transcript.h"

namespace tenure::properties {

using scheduler::mix;

void Explorer::begin() {
  depth_ = 0;
  left_ = options_.bound;
  faultsLeft_ = options_.mostFaults;
  reducing_ = options_.reduce;
  pruned_ = false;
  histories_.clear();
  lastTouches_.clear();
}

bool Explorer::next() {
  if (diverged_ || depth_ < path_.size())
    throw scheduler::Diverged();
  while (!path_.empty() && path_.back().untried.empty())
    path_.pop_back();
  if (path_.empty())
    return false;
  Branch &branch = path_.back();
  branch.answer = branch.untried.front();
  branch.untried.erase(branch.untried.begin());
  begin();
  return true;
}

std::vector<unsigned> Explorer::plan() const {
  std::vector<unsigned> answers(path_.size());
  std::ranges::transform(path_, answers.begin(), &Branch::answer);
  return answers;
}

std::uint64_t &Explorer::historyOf(scheduler::ThreadId thread) {
  histories_.resize(std::max<std::size_t>(histories_.size(), thread + 1));
  return histories_[thread];
}

void Explorer::touches(scheduler::ThreadId thread, const void *object) {
  std::uint64_t &last = lastTouches_[object];
  last = historyOf(thread) = mix(mix(historyOf(thread), thread), last);
}

bool Explorer::seenBefore(std::uint64_t asked) {
  std::uint64_t state = asked;
  for (const std::uint64_t history : histories_)
    state = history != 0 ? mix(state, history) : state;
  const auto [known, added] = states_.try_emplace(state, left_);
  if (!added && known->second >= left_)
    return true;
  known->second = left_;
  return false;
}

unsigned Explorer::choose(const scheduler::Question &question) {
  using scheduler::Topic;
  const std::uint64_t asked = question.hash();
  diverged_ = diverged_ || (depth_ < path_.size() && path_[depth_].asked != asked);
  if (diverged_) // The answers on the path are to other questions, and may not be legal here.
    return question.usual;
  const unsigned usual =
      question.topic == Topic::Reuse && options_.reuseEverything ? 1 : question.usual;
  const bool free = question.topic == Topic::Switch && question.usual != question.thread;
  const bool fault = question.topic == Topic::Fault;
  if (depth_ == path_.size()) {
    const bool mayBranch = free || (left_ != 0 && (!fault || faultsLeft_ != 0));
    pruned_ = pruned_ || (mayBranch && reducing_ && seenBefore(asked));
    Branch &branch = path_.emplace_back(Branch{asked, usual, {}});
    if (mayBranch && !pruned_)
      std::ranges::remove_copy(question.answers, std::back_inserter(branch.untried), usual);
  }
  const unsigned answer = path_[depth_++].answer;
  if (answer != usual && !free) {
    --left_;
    faultsLeft_ -= fault ? 1 : 0;
  }
  if (question.topic != Topic::Switch)
    historyOf(question.thread) = mix(mix(historyOf(question.thread), asked), answer);
  // After a reuse or a lasting failure, an allocation's result depends on other threads' in ways
  // that no touch shows.
  if (question.point.is(scheduler::PointKind::New) &&
      (fault ? answer > scheduler::lastPassingFault : answer == 1))
    reducing_ = false;
  return answer;
}

} // namespace tenure::properties
