#include "tenure/scheduler/happens_before.h"

#include <utility>

namespace tenure::scheduler {

void VectorClock::set(ThreadId thread, Epoch epoch) {
  if (entries_.size() <= thread)
    entries_.resize(thread + 1);
  entries_[thread] = {epoch, epoch};
}

void VectorClock::join(const VectorClock &other) {
  see(other);
  for (std::size_t i = 0; i < other.entries_.size(); ++i)
    entries_[i].ordered = std::max(entries_[i].ordered, other.entries_[i].ordered);
}

void VectorClock::see(const VectorClock &other) {
  if (entries_.size() < other.entries_.size())
    entries_.resize(other.entries_.size());
  for (std::size_t i = 0; i < other.entries_.size(); ++i)
    entries_[i].seen = std::max(entries_[i].seen, other.entries_[i].seen);
  sequenced = std::max(sequenced, other.sequenced);
}

void HappensBefore::begin() {
  for (ThreadId id = mainThread + 1; id < threads_.size(); ++id)
    join(mainThread, id);
  objects_.clear();
}

HappensBefore::Thread &HappensBefore::added(ThreadId id) {
  while (threads_.size() <= id) {
    threads_.push_back(std::make_unique<Thread>());
    tick(static_cast<ThreadId>(threads_.size() - 1));
  }
  return *threads_[id];
}

void HappensBefore::tick(ThreadId id) {
  Thread &self = *threads_[id];
  self.clock.set(id, ++self.epoch);
}

void HappensBefore::spawn(ThreadId parent, ThreadId child) {
  if (!enabled_) { // A program may start more threads than it could have clocks.
    ++unjoined_;
    return;
  }
  catchUp(parent);
  Thread &started = thread(child);
  unjoined_ += std::exchange(started.unjoined, true) ? 0U : 1U;
  started.clock.join(thread(parent).clock);
  tick(parent);
  tick(child);
}

void HappensBefore::join(ThreadId waiter, ThreadId ended) {
  if (!enabled_)
    return;
  Thread &joined = thread(ended);
  thread(waiter).clock.join(joined.clock);
  unjoined_ -= joined.unjoined ? 1 : 0;
  joined = {.epoch = joined.epoch};
}

void HappensBefore::release(ThreadId id, const void *object, bool shared) {
  if (!isActive())
    return;
  catchUp(id);
  Released &released = objects_[object];
  (shared ? released.shared : released.exclusive).join(thread(id).clock);
  tick(id);
}

void HappensBefore::acquire(ThreadId id, const void *object, bool shared) {
  const auto found = isActive() ? objects_.find(object) : objects_.end();
  if (found == objects_.end())
    return;
  thread(id).clock.join(found->second.exclusive);
  if (!shared)
    thread(id).clock.join(found->second.shared);
}

void HappensBefore::releaseInto(ThreadId id, VectorClock &clock) {
  clock.join(thread(id).clock);
  releasedByAtomics_.join(clock);
  tick(id);
}

void HappensBefore::acquireFrom(ThreadId id, const VectorClock &clock) {
  thread(id).clock.join(clock);
  thread(id).clock.join(releasedUnseen_);
}

void HappensBefore::synchroniseUnseen(ThreadId id) {
  acquireFrom(id, releasedByAtomics_);
  releasedUnseen_.join(thread(id).clock);
  tick(id);
}

void HappensBefore::sequence(ThreadId id) {
  if (!isActive())
    return;
  thread(id).clock.see(sequenced_);
  sequenced_.see(thread(id).clock);
  tick(id);
}

} // namespace tenure::scheduler
