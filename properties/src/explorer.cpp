#include "tenure/properties/explorer.h"

#include "tenure/scheduler/transcript.h"

namespace tenure::properties {

using scheduler::mix;

void Explorer::begin() {
  depth_ = 0;
  history_ = mix(options_.bound, options_.reuseEverything ? 1 : 0);
  left_ = options_.bound;
  faultsLeft_ = options_.mostFaults;
}

bool Explorer::next() {
  if (diverged_ || depth_ < path_.size())
    throw scheduler::Diverged();
  conflicts_.endRun();
  for (; !path_.empty(); path_.pop_back())
    for (Branch &branch = path_.back(); !branch.untried.empty();) {
      branch.answer = branch.untried.front();
      branch.untried.erase(branch.untried.begin());
      if (!branch.key || options_.claim(mix(*branch.key, branch.answer))) {
        begin();
        return true;
      }
    }
  return false;
}

std::vector<unsigned> Explorer::plan() const {
  std::vector<unsigned> answers(path_.size());
  std::ranges::transform(path_, answers.begin(), &Branch::answer);
  return answers;
}

void Explorer::touches(scheduler::ThreadId thread, const void *object) {
  if (options_.reduce)
    conflicts_.touches(thread, object, left_ != 0);
}

void Explorer::yields(scheduler::ThreadId thread) { conflicts_.yields(thread); }

void Explorer::want(std::size_t depth, scheduler::ThreadId thread) {
  Branch &branch = path_[depth];
  std::erase_if(branch.unneeded, [&](unsigned answer) {
    if (thread != scheduler::noThread && answer != thread)
      return false;
    branch.untried.push_back(answer);
    return true;
  });
}

void Explorer::addBranch(const scheduler::Question &question, unsigned usual, bool free) {
  using scheduler::Topic;
  Branch &branch = path_.emplace_back(Branch{question.hash(), usual});
  if (!free && (left_ == 0 || (question.topic == Topic::Fault && faultsLeft_ == 0)))
    return;
  const bool onDemand = options_.reduce && question.topic == Topic::Switch && !free;
  std::ranges::remove_copy(question.answers,
                           std::back_inserter(onDemand ? branch.unneeded : branch.untried), usual);
  if (options_.claim && !free && left_ == options_.bound)
    branch.key = history_;
}

unsigned Explorer::choose(const scheduler::Question &question) {
  using scheduler::Topic;
  const std::uint64_t asked = question.hash();
  diverged_ = diverged_ || (depth_ < path_.size() && path_[depth_].asked != asked);
  if (diverged_) // The answers on the path are to other questions, and may not be legal here.
    return question.usual;
  const unsigned usual =
      question.topic == Topic::Reuse && options_.reuseEverything ? 1 : question.usual;
  const bool switches = question.topic == Topic::Switch;
  const bool free = switches && question.usual != question.thread;
  history_ = mix(history_, asked);
  if (depth_ == path_.size())
    addBranch(question, usual, free);
  const unsigned answer = path_[depth_].answer;
  if (switches && answer != question.thread)
    conflicts_.switches(question.thread, answer, !free);
  else if (switches && left_ != 0)
    conflicts_.goesOn(question.thread, depth_);
  if (answer != usual && !free) {
    --left_;
    faultsLeft_ -= question.topic == Topic::Fault ? 1 : 0;
  }
  history_ = mix(history_, answer);
  ++depth_;
  return answer;
}

} // namespace tenure::properties
