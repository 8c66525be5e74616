// Runs one scenario on any SYCL 2020 runtime, through the public API alone, and writes what it saw
// for the model to judge. `tenure fuzz --sycl` builds this folder with the user's compiler, so it
// is C++17 and needs nothing else of tenure's.
//
//   interpreter PLAN OBSERVATIONS
#include "thread.h"

#include <thread>

namespace tenure_interpreter {
namespace {

class Interpreter {
public:
  /// After an `exit` step, this releases what is left, as a static's destructor does in many
  /// programs.
  ~Interpreter() {
    main_.finish();
    plan_.writeObservations(observations_);
  }

  void run(const char *plan, const char *observations) {
    observations_.open(observations);
    plan_.read(plan);
    for (std::size_t next = 0; next < plan_.steps.size();)
      if (plan_.steps[next].block != 0)
        next = runBlock(next);
      else
        main_.run(plan_.steps[next++]);
    main_.finish();
  }

private:
  /// Returns where the block that starts at `first` ends.
  std::size_t runBlock(std::size_t first) {
    std::vector<Step> &steps = plan_.steps;
    std::map<int, std::vector<Step *>> stepsByThread;
    std::size_t end = first;
    for (; end < steps.size() && steps[end].block == steps[first].block; ++end)
      stepsByThread[steps[end].thread].push_back(&steps[end]);
    std::map<int, Thread> children;
    for (const auto &[thread, own] : stepsByThread)
      children.try_emplace(thread, main_, own);
    for (std::size_t at = first; at < end; ++at)
      if (steps[at].verb == "drop" || steps[at].verb == "free")
        main_.forget(steps[at].first);
    std::vector<std::thread> threads;
    threads.reserve(children.size());
    for (auto &[thread, child] : children)
      threads.emplace_back(&Thread::runInBlock, &child, stepsByThread[thread], steps[first].number);
    for (std::thread &thread : threads)
      thread.join();
    for (auto &[thread, child] : children)
      main_.join(child);
    return end;
  }

  std::ofstream observations_;
  Plan plan_;
  Thread main_{plan_};
};

/// It is older than the runtime's statics, and so is destroyed after them.
Interpreter interpreter; // NOLINT(bugprone-throwing-static-initialization)

} // namespace
} // namespace tenure_interpreter

int main(int count, char **words) {
  if (count != 3)
    return 2;
  tenure_interpreter::interpreter.run(words[1], words[2]);
}
