#include "tenure/properties/explorer.h"

#include <bit>

namespace tenure::properties {
namespace {

using mock::Op;
using mock::Topic;

/// Order matters, and every bit of both arguments reaches every bit of the result.
std::uint64_t mix(std::uint64_t state, std::uint64_t value) {
  state = ((std::rotl(state, 23) * 0x9E3779B97F4A7C15) + value + 1) * 0xBF58476D1CE4E5B9;
  state = (state ^ (state >> 31)) * 0x94D049BB133111EB;
  return state ^ (state >> 29);
}

std::uint64_t summary(const mock::Question &question, unsigned answer) {
  return (static_cast<std::uint64_t>(question.topic) << 16) |
         (static_cast<std::uint64_t>(question.op) << 8) | answer;
}

} // namespace

void Explorer::begin() {
  depth_ = 0;
  left_ = options_.bound;
  faultsLeft_ = options_.mostFaults;
  running_ = scenario::limits::threads;
  reducing_ = options_.reduce;
  pruned_ = false;
  histories_ = {};
  lastTouches_.clear();
}

bool Explorer::next() {
  while (!path_.empty() && path_.back().untried == 0)
    path_.pop_back();
  if (path_.empty())
    return false;
  Branch &branch = path_.back();
  branch.answer = static_cast<unsigned>(std::countr_zero(branch.untried));
  branch.untried &= branch.untried - 1;
  begin();
  return true;
}

void Explorer::touches(unsigned thread, const void *object) {
  running_ = thread;
  std::uint64_t &last = lastTouches_[object];
  last = histories_[thread] = mix(mix(histories_[thread], thread), last);
}

bool Explorer::isFree(const mock::Question &question) const {
  return question.topic == Topic::Switch &&
         (question.op == Op::Start || question.op == Op::Block || question.usual != running_);
}

bool Explorer::seenBefore(const mock::Question &question) {
  std::uint64_t state = mix(mix(summary(question, question.usual), question.answers), running_);
  for (const std::uint64_t history : histories_)
    state = history != 0 ? mix(state, history) : state;
  const auto [known, added] = states_.try_emplace(state, left_);
  if (!added && known->second >= left_)
    return true;
  known->second = left_;
  return false;
}

unsigned Explorer::choose(const mock::Question &question) {
  const unsigned usual =
      question.topic == Topic::Reuse && options_.reuseEverything ? 1 : question.usual;
  const bool free = isFree(question);
  const bool fault = question.topic == Topic::Fault;
  if (depth_ == path_.size()) {
    const bool mayBranch = free || (left_ != 0 && (!fault || faultsLeft_ != 0));
    pruned_ = pruned_ || (mayBranch && reducing_ && seenBefore(question));
    path_.push_back({usual, mayBranch && !pruned_ ? question.answers & ~(1ULL << usual) : 0});
  }
  const unsigned answer = path_[depth_++].answer;
  if (answer != usual && !free) {
    --left_;
    faultsLeft_ -= fault ? 1 : 0;
  }
  if (question.topic != Topic::Switch)
    histories_[running_] = mix(histories_[running_], summary(question, answer));
  // After these, an allocation's result depends on other threads' in ways that no touch shows.
  if (question.op == Op::New &&
      (fault ? answer == static_cast<unsigned>(mock::Fault::Lasting) : answer == 1))
    reducing_ = false;
  return answer;
}

} // namespace tenure::properties
