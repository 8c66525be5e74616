#include "tenure/properties/conflicts.h"

#include <utility>

namespace tenure::properties {

Conflicts::Turn &Conflicts::turnOf(scheduler::ThreadId thread) {
  if (thread >= turns_.size())
    turns_.resize(thread + 1);
  if (std::exchange(running_, thread) != thread)
    close(turns_[thread]);
  return turns_[thread];
}

void Conflicts::close(Turn &turn) {
  if (turn.conflict)
    want_(*turn.conflict, turn.next);
  turn.point = turn.conflict = std::nullopt;
  turn.touched.clear();
  turn.next = scheduler::noThread;
  turn.preempted = false;
}

void Conflicts::goesOn(scheduler::ThreadId thread, std::size_t depth) {
  turnOf(thread).point = depth;
}

void Conflicts::switches(scheduler::ThreadId from, scheduler::ThreadId to, bool preempts) {
  Turn &turn = turnOf(from);
  turn.next = to;
  turn.preempted = preempts;
  turnOf(to);
}

void Conflicts::touches(scheduler::ThreadId thread, const void *object, bool canPreempt) {
  // By words, because a `shared_ptr` reads its two counts as one.
  const std::uintptr_t word = std::bit_cast<std::uintptr_t>(object) / sizeof(std::uint64_t);
  Turn &own = turnOf(thread);
  if (own.point && canPreempt && object == nullptr)
    own.conflict = own.point;
  else if (own.point && canPreempt)
    own.touched[word] = *own.point;
  for (Turn &turn : turns_) {
    // Moving a preemption costs nothing, but making one of a free switch does.
    if (&turn == &own || !turn.point || !(turn.preempted || canPreempt))
      continue;
    if (object == nullptr)
      turn.conflict = turn.point;
    else if (const auto touched = turn.touched.find(word); touched != turn.touched.end())
      turn.conflict = std::max(turn.conflict.value_or(0), touched->second);
  }
}

void Conflicts::yields(scheduler::ThreadId thread) {
  Turn &turn = turnOf(thread);
  turn.conflict = turn.point;
}

void Conflicts::endRun() {
  if (running_ != scheduler::noThread) // No other thread has had a turn after this one.
    yields(running_);
  for (Turn &turn : turns_)
    close(turn);
  running_ = scheduler::noThread;
}

} // namespace tenure::properties
