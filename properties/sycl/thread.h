// Each step, as a user's code would do it.
#pragma once

#include "work.h"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <memory>
#include <stdexcept>

// NOLINTBEGIN(readability-container-contains): this is C++17.
namespace tenure_interpreter {

/// What one thread of the scenario has. Each thread of a block gets its own copy of the handles.
class Thread {
public:
  explicit Thread(Plan &plan) : plan_(plan) {}

  /// For a thread of a block, which gets the handles that `own` use.
  Thread(const Thread &parent, const std::vector<Step *> &own) : plan_(parent.plan_) {
    for (const Step *step : own)
      for (const int used : {step->first, step->second})
        if (parent.objects_.count(used) != 0)
          objects_[used] = parent.objects_.at(used);
  }

  /// Something whose creation failed is missing, and the steps that use it are skipped.
  void run(Step &step) {
    if (step.number == plan_.stopsAt)
      std::raise(SIGTRAP);
    if (!has(step.first) || !has(step.second))
      return;
    step.seen.outcome = "done";
    try {
      perform(step);
    } catch (const NoDevice &) {
      step.seen.outcome = "no-device";
    } catch (const std::exception &error) {
      fail(step, error.what());
    }
  }

  void forget(int object) { objects_.erase(object); }

  /// Runs a thread's steps in a block, and then gives up its copies of older handles.
  void runInBlock(const std::vector<Step *> &own, int firstOfBlock) {
    for (Step *step : own)
      run(*step);
    objects_.erase(objects_.begin(), objects_.lower_bound(firstOfBlock));
    awaited_.clear();
  }

  /// Takes what a thread of a block has made, and the work that it has left.
  void join(Thread &child) {
    objects_.merge(child.objects_);
    work_.take(child.work_);
  }

  /// Waits for all work, and releases everything, newest first. A failure counts against the step
  /// that made the object.
  void finish() {
    for (Step &made : plan_.steps)
      if (has(made.number) && !work_.on(made.number).steps.empty())
        waitForQueue(made.number, made);
    work_.waitForAll();
    awaited_.clear();
    for (auto made = plan_.steps.rbegin(); made != plan_.steps.rend(); ++made)
      try {
        if (made->verb == "allocate" && has(made->number))
          free(made->number, *made);
        forget(made->number);
      } catch (const std::exception &error) {
        fail(*made, std::string("in its free at the end: ") + error.what());
      }
  }

private:
  struct NoDevice {};

  struct Memory {
    sycl::context context;
    unsigned *words;
    /// The command that has used it last, which the next must follow.
    Events last;
  };

  bool has(int object) const { return object < 0 || objects_.count(object) != 0; }

  template <class T> T &get(int object) { return *static_cast<T *>(objects_.at(object).get()); }
  template <class T> void make(const Step &step, T object) {
    objects_[step.number] = std::make_shared<T>(std::move(object));
  }

  static std::vector<sycl::device> devicesIn(unsigned mask) {
    const std::vector<sycl::device> all = sycl::device::get_devices(sycl::info::device_type::gpu);
    std::vector<sycl::device> chosen;
    for (unsigned index = 0; mask >> index != 0; ++index)
      if ((mask >> index & 1) != 0)
        chosen.push_back(index < all.size() ? all[index] : throw NoDevice());
    return chosen;
  }

  static unsigned *allocated(void *memory) {
    if (memory == nullptr)
      throw std::runtime_error("an allocation gave null");
    return static_cast<unsigned *>(memory);
  }

  void perform(Step &step) {
    if (step.verb == "load") {
      Library &library = plan_.libraries.at(step.library);
      library.handle = dlopen(library.path.c_str(), RTLD_NOW | RTLD_LOCAL);
      if (library.handle == nullptr) {
        std::fprintf(stderr, "%s\n", dlerror());
        std::abort();
      }
    } else if (step.verb == "unload") {
      dlclose(plan_.libraries.at(step.library).handle);
    } else if (step.verb == "context") {
      make(step, makeContext(devicesIn(step.value)));
    } else if (step.verb == "queue") {
      make(step, makeQueue(get<sycl::context>(step.first), devicesIn(step.value).front()));
    } else if (step.verb == "drop") {
      forget(step.first);
      awaited_.erase(step.first);
    } else if (step.verb == "exit") {
      work_.readNoMore();
      std::exit(0);
    } else if (!performWork(step)) {
      performOnMemory(step);
    }
  }

  bool performWork(Step &step) {
    if (step.verb == "launch") {
      submit(step, step.first, {}, [&](sycl::queue &queue, const Events &after, auto &command) {
        command.context = queue.get_context();
        command.words = allocated(sycl::malloc_shared<unsigned>(Words().size(), queue));
        std::memset(command.words, 0, sizeof(Words));
        return launch(step, queue, after, command.words);
      });
    } else if (step.verb == "wait") {
      waitForQueue(step.first, step);
    } else if (step.verb == "event") {
      make(step, work_.on(step.first));
    } else if (step.verb == "await") {
      awaited_[step.second].add(get<Commands>(step.first));
    } else if (step.verb == "wait-event") {
      Commands event = get<Commands>(step.first);
      waitFor(event.events, step);
      work_.end(event.steps);
#ifdef TENURE_HAS_POLLS
    } else if (step.verb == "poll") {
      const Commands &event = get<Commands>(step.first);
      // NOLINTNEXTLINE(modernize-use-ranges)
      step.seen.answer = std::all_of(event.events.begin(), event.events.end(), isComplete);
      if (step.seen.answer)
        work_.end(event.steps);
#endif
    } else {
      return false;
    }
    return true;
  }

  void performOnMemory(Step &step) {
    if (step.verb == "allocate") {
      const sycl::context &context = get<sycl::context>(step.first);
      constexpr std::array kinds{sycl::usm::alloc::device, sycl::usm::alloc::host,
                                 sycl::usm::alloc::shared};
      void *words =
          sycl::malloc(sizeof(Words), devicesIn(step.value).front(), context, kinds.at(step.which));
      return make(step, Memory{context, allocated(words), {}});
    }
    if (step.verb == "free")
      return free(step.first, step);
    auto &memory = get<Memory>(step.first);
    memory.last = submit(step, step.second, memory.last,
                         [&](sycl::queue &queue, const Events &after, auto & /*command*/) {
#ifdef TENURE_HAS_FILLS
                           if (step.verb == "fill")
                             return fill(queue, memory.words, static_cast<int>(step.value), after);
#endif
#ifdef TENURE_HAS_COPIES
                           if (step.verb == "fetch")
                             return copy(queue, step.fetched.data(), memory.words, after);
#endif
                           return launch(step, queue, after, memory.words);
                         });
    if (step.verb != "fetch")
      return;
    waitFor(memory.last, step);
    step.seen.words = step.fetched;
    waitForQueue(step.second, step);
  }

  void waitForQueue(int queue, Step &blamed) {
    waitFor(get<sycl::queue>(queue), blamed);
    work_.end(work_.on(queue).steps);
  }

  void free(int object, Step &blamed) {
    const std::shared_ptr<void> held = objects_.at(object);
    auto &memory = get<Memory>(object);
    forget(object);
    waitFor(memory.last, blamed);
    sycl::free(memory.words, memory.context);
  }

  /// A submission that fails may still have queued its work, so the queue is then waited for.
  template <class Submit> Events submit(Step &step, int queue, Events after, const Submit &body) {
    const Commands awaited = std::exchange(awaited_[queue], {});
    after.insert(after.end(), awaited.events.begin(), awaited.events.end());
    PendingWork::Command &command = work_.add(step, queue);
    Events done;
    try {
      done.push_back(body(get<sycl::queue>(queue), after, command));
    } catch (...) {
      waitFor(get<sycl::queue>(queue), step);
      throw;
    }
    command.follows = awaited.steps;
    if (plan_.keepsEvents)
      command.done = done;
    return done;
  }

  sycl::event launch(const Step &step, sycl::queue &queue, const Events &after, unsigned *words) {
    using Launch = void(sycl::queue &, const Events &, unsigned *, unsigned, Events &);
    const std::string name = "tenureLaunch" + std::to_string(step.which);
    void *function = dlsym(plan_.libraries.at(step.library).handle, name.c_str());
    Events done;
    reinterpret_cast<Launch *>(function)(queue, after, words, step.value, done);
    return done.front();
  }

  Plan &plan_;
  std::map<int, std::shared_ptr<void>> objects_;
  /// By queue: what its next command is to follow.
  std::map<int, Commands> awaited_;
  PendingWork work_;
};

} // namespace tenure_interpreter
// NOLINTEND(readability-container-contains)
