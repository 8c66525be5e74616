// The real runtime, with the quirk that the variable QUIRK names added before each launch. The
// quirks use every kind of synchronisation that the scheduler must catch, rightly and wrongly.
#include "tenure/executor/subject.h"
#include "tenure/mock/layer.h"

#include <condition_variable>
#include <dlfcn.h>

#include <filesystem>
#include <mutex>
#include <set>
#include <shared_mutex>
#include <unistd.h>
#include <utility>

namespace {

using namespace tenure;

class Quirky final : public mock::Layer {
public:
  Quirky(Offload &inner, std::string_view quirk) : Layer(inner), quirk_(quirk) {}

private:
  Status around(mock::Call &call, const Next &next) override {
    if (call.op != mock::Op::LaunchKernel)
      return watch(call, next());
    const bool first = launches_.fetch_add(1, std::memory_order_relaxed) % 2 == 0;
    if (quirk_ == "lock-across-call") {
      const std::scoped_lock lock(one_);
      return next();
    }
    meet(first);
    share(first);
    misbehave(first);
    if (quirk_ == "dies-of-completion")
      count_ = launches_ == 1 ? 1 : 0;
    return next();
  }

  /// Faults that only what a driver does can bring out.
  Status watch(const mock::Call &call, Status status) {
    if (quirk_ == "dies-of-reuse" && call.op == mock::Op::CreateProgram && status.ok() &&
        !programs_.insert(call.made).second)
      std::abort();
    if (quirk_ == "dies-of-completion" && call.op == mock::Op::QueryQueue && call.answer &&
        std::exchange(count_, 0) == 1)
      std::abort();
    if (quirk_ == "dies-of-completion" && call.op != mock::Op::QueryQueue)
      count_ = 0;
    return status;
  }

  /// The first launch waits for the second.
  void meet(bool first) {
    if (quirk_ == "condition" || quirk_ == "timed-wait") {
      std::unique_lock lock(one_);
      ready_ = ready_ || !first;
      changed_.notify_one();
      if (quirk_ == "condition")
        changed_.wait(lock, [&] { return ready_.load(); });
      else
        changed_.wait_for(lock, std::chrono::hours(1), [&] { return ready_.load(); });
    } else if (quirk_ == "lost-wake-up" && first) {
      std::unique_lock lock(one_);
      changed_.wait(lock, [&] { return ready_.load(); });
    } else if (quirk_ == "lost-wake-up") {
      ready_ = true;
      changed_.notify_all();
    } else if (quirk_ == "atomic-wait") {
      first ? ready_.wait(false) : (ready_ = true, ready_.notify_all());
    } else if (quirk_ == "spin-unseen") { // It reaches no scheduling point.
      if (!first)
        unseen_ = true;
      while (!unseen_) {
      }
    } else if (quirk_ == "spin" || quirk_ == "spin-for-ever") {
      if (!first && quirk_ == "spin")
        ready_ = true;
      while (!ready_) {
      }
    }
  }

  void share(bool first) {
    if (quirk_ == "once") {
      static const int guarded = ++touches_;
      std::call_once(once_, [&] { count_ += ++touches_ > 0 ? 1 : 0; });
      if (count_ != 1 || guarded != 1)
        std::abort();
    } else if (quirk_ == "shared-lock" && first) {
      const std::shared_lock lock(shared_);
      if (const int before = touches_; touches_ != before)
        std::abort();
    } else if (quirk_ == "shared-lock") {
      const std::scoped_lock lock(shared_);
      ++touches_;
    } else if (quirk_ == "lock-order" || quirk_ == "same-lock-order" || quirk_ == "two-bugs") {
      const bool swapped = quirk_ != "same-lock-order" && !first;
      const std::scoped_lock outer(swapped ? two_ : one_);
      const std::scoped_lock inner(swapped ? one_ : two_);
      ++count_;
    } else if (quirk_ == "race") {
      ++count_;
    }
  }

  void misbehave(bool first) {
    if ((quirk_ == "crash" && !first) || (quirk_ == "two-bugs" && launches_ == 16))
      std::abort();
    static unsigned everLaunched = 0; // So each run differs from the one before it.
    if (quirk_ == "restless" && everLaunched++ % 3 == 0) {
      const std::scoped_lock lock(one_);
    }
    if (quirk_ == "sleep")
      pause();
    if (quirk_ == "crash-once" && unlink(std::getenv("QUIRK_FILE")) == 0)
      std::abort();
    if (quirk_ == "lost-update") {
      const int before = touches_;
      if (touches_.exchange(before + 1) != before)
        std::abort();
    }
  }

  std::string_view quirk_;
  std::atomic<int> launches_ = 0, touches_ = 0;
  std::atomic<bool> ready_ = false;
  volatile bool unseen_ = false;
  int count_ = 0;
  std::set<void *> programs_;
  std::mutex one_, two_;
  std::shared_mutex shared_;
  std::condition_variable changed_;
  std::once_flag once_;
};

} // namespace

tenure::executor::Subject *tenureMakeSubject(const Runtime::Options &options) {
  Runtime::Options quirky = options;
  quirky.start = [start = options.start] {
    // The room comes first: a failure after the start would leave the offload layer running.
    const auto room = std::make_shared<std::optional<Quirky>>();
    return std::shared_ptr<Offload>(room, &room->emplace(*start(), std::getenv("QUIRK")));
  };
  static void *const real = dlopen((std::filesystem::read_symlink("/proc/self/exe").parent_path() /
                                    "../lib/libtenure-subject.so")
                                       .c_str(),
                                   RTLD_NOW);
  return reinterpret_cast<decltype(&tenureMakeSubject)>(dlsym(real, "tenureMakeSubject"))(quirky);
}
