#include "block_runner.h"

#include "sides.h"

namespace tenure::executor {
namespace {

const char theLoader = 0;

/// It spins, because a thread that slept would wake long after the others had finished.
class SpinningLock final : public scheduler::HarnessLock {
public:
  SpinningLock(std::atomic<bool> &taken, Scheduler &scheduler, scheduler::ThreadId thread)
      : taken_(taken), scheduler_(scheduler), thread_(thread) {}

  void lock() override {
    while (taken_.exchange(true, std::memory_order_acquire))
      sched_yield();
    scheduler_.runAs(thread_);
  }
  void unlock() override { taken_.store(false, std::memory_order_release); }

private:
  std::atomic<bool> &taken_;
  Scheduler &scheduler_;
  scheduler::ThreadId thread_;
};

} // namespace

BlockRunner::~BlockRunner() {
  body_ = nullptr;
  for (scheduler::ThreadId id = 0; id < real_.size(); ++id)
    if (real_[id].joinable()) {
      Scheduler::release(scheduler_.thread(id));
      real_[id].join();
    }
}

void BlockRunner::serve(Scheduler::Thread &thread) {
  const On harness(Side::Harness);
  for (scheduler_.enter(thread); body_ != nullptr || started_[thread.id];
       scheduler_.enter(thread)) {
    if (started_[thread.id]) {
      std::exchange(started_[thread.id], nullptr)();
      scheduler_.leave();
      continue;
    }
    if (free_) {
      runFree(thread.id);
      continue;
    }
    (*body_)(thread.id);
    if (--unfinished_ == 0)
      scheduler_.notify(this);
    scheduler_.leave();
  }
}

void BlockRunner::runFree(scheduler::ThreadId thread) {
  SpinningLock harness(occupied_, scheduler_, thread);
  for (--late_; late_ != 0;)
    sched_yield();
  harness.lock();
  On::harnessLock = &harness;
  (*body_)(thread);
  On::harnessLock = nullptr;
  harness.unlock();
  --unfinished_;
  unfinished_.notify_one();
}

void BlockRunner::start(scheduler::ThreadId id, std::function<void()> body) {
  if (!corePin_)
    corePin_.emplace();
  Scheduler::Thread &thread = scheduler_.thread(id);
  if (!real_[id].joinable())
    real_[id] = std::thread(&BlockRunner::serve, this, std::ref(thread));
  started_[id] = std::move(body);
  scheduler_.spawn(thread);
}

void BlockRunner::run(std::span<const scheduler::ThreadId> threads, const Body &body) {
  if (!free_ && !corePin_)
    corePin_.emplace();
  body_ = &body;
  late_ = unfinished_ = threads.size();
  for (const scheduler::ThreadId id : threads)
    if (Scheduler::Thread &thread = scheduler_.thread(id); !real_[id].joinable())
      real_[id] = std::thread(&BlockRunner::serve, this, std::ref(thread));
  for (const scheduler::ThreadId id : threads)
    free_ ? Scheduler::release(scheduler_.thread(id)) : scheduler_.spawn(scheduler_.thread(id));
  while (const std::size_t left = unfinished_)
    free_ ? unfinished_.wait(left) : void(scheduler_.wait(scheduler::Wait::Group, this));
  scheduler_.runAs(scheduler::mainThread);
  for (const scheduler::ThreadId id : threads)
    scheduler_.join(scheduler_.thread(id));
}

LoaderLock::LoaderLock(Scheduler &scheduler) : scheduler_(scheduler) {
  scheduler.point({scheduler::PointKind::Lock}, &theLoader);
  while (On::harnessLock != nullptr && heldByAnother(scheduler)) {
    const On away(Side::Driver);
    sched_yield();
  }
  scheduler.acquire(&theLoader, "the loader's lock");
}

LoaderLock::~LoaderLock() { scheduler_.released(&theLoader); }

bool LoaderLock::heldByAnother(const Scheduler &scheduler) {
  return scheduler.heldByAnother(&theLoader);
}

} // namespace tenure::executor
