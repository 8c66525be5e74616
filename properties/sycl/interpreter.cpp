// Runs one scenario on any SYCL 2020 runtime, through the public API alone. `tenure fuzz --sycl`
// builds this with the user's compiler, so it is C++17 and needs nothing of tenure's.
//
// A macro TENURE_HAS_... turns on each part of SYCL that a runtime may lack. With TENURE_PROBE,
// only those parts are compiled, which shows whether the runtime has them.
#include <sycl/sycl.hpp>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <fstream>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

// NOLINTBEGIN(misc-unused-parameters,modernize-use-ranges,readability-container-contains)
namespace tenure_interpreter {

using Events = std::vector<sycl::event>;

/// Without a context of its own, a scenario's context stands for its devices' default one.
sycl::context makeContext(const std::vector<sycl::device> &devices) {
#ifdef TENURE_HAS_CONTEXTS
  return sycl::context(devices);
#else
  return sycl::queue(devices.front()).get_context();
#endif
}

sycl::queue makeQueue([[maybe_unused]] const sycl::context &context, const sycl::device &device) {
#ifdef TENURE_HAS_CONTEXTS
  return {context, device};
#else
  return sycl::queue(device);
#endif
}

#ifdef TENURE_HAS_FILLS
sycl::event fill(sycl::queue &queue, unsigned *to, int byte, const Events &after) {
  return queue.memset(to, byte, sizeof *to, after);
}
#endif

#ifdef TENURE_HAS_COPIES
sycl::event copy(sycl::queue &queue, unsigned *to, const unsigned *from, const Events &after) {
  return queue.memcpy(to, from, sizeof *to, after);
}
#endif

#ifdef TENURE_HAS_POLLS
bool isComplete(const sycl::event &event) {
  return event.get_info<sycl::info::event::command_execution_status>() ==
         sycl::info::event_command_status::complete;
}
#endif

#ifndef TENURE_PROBE

/// A line of the file that properties/src/sycl/plan.cpp writes. An object is known by the number
/// of the step that made it, and a library by that of its declaration.
struct Step {
  std::string verb;
  int number, line, block, thread, first, second, library, kernel;
  unsigned value;
};

struct Context {
  sycl::context context;
};

struct Memory {
  sycl::context context;
  unsigned *word;
  /// What it will hold once `last` is over, if that is known.
  std::optional<unsigned> value;
  Events last;
};

/// A command that nobody has seen finish. A launch has a word of its own, for the kernel's tag.
struct Work {
  const Step *step;
  int queue;
  Events done;
  std::optional<sycl::context> context;
  unsigned *word;
  std::optional<unsigned> tag;
};

struct Event {
  Events events;
  std::vector<const Step *> covered;
};

/// The status by which tenure knows that the output names a broken rule.
constexpr int brokenRule = 86;

std::vector<Step> steps;
std::map<int, std::string> libraryPaths;
std::map<int, void *> libraries;
/// A held event keeps things alive, so events are kept only where a step needs them.
bool keepsEvents = false;

/// What one thread of the scenario has. Each thread of a block gets its own copy of the handles.
class Thread {
public:
  void run(const Step &step) {
    try {
      if (has(step.first) && has(step.second))
        perform(step);
    } catch (const std::exception &error) {
      broke("spurious-error", step, std::string("it fails: ") + error.what());
    }
  }

  /// Takes the handles that `own` use from `parent`, which gives up those that they release.
  Thread(Thread &parent, const std::vector<const Step *> &own) {
    for (const Step *step : own)
      for (const int used : {step->first, step->second})
        if (parent.objects_.count(used) != 0)
          objects_[used] = parent.objects_[used];
  }
  Thread() = default;

  void forget(int object) { objects_.erase(object); }

  /// Runs a thread's steps in a block, and then gives up its copies of older handles.
  void runInBlock(const std::vector<const Step *> &own, int firstOfBlock) {
    for (const Step *step : own)
      run(*step);
    objects_.erase(objects_.begin(), objects_.lower_bound(firstOfBlock));
    awaited_.clear();
  }

  /// Takes what a thread of a block has made, and the work that it has left.
  void join(Thread &child) {
    objects_.merge(child.objects_);
    std::move(child.work_.begin(), child.work_.end(), std::back_inserter(work_));
    failed_ = failed_ || child.failed_;
  }

  /// Waits for all work, and releases everything, newest first.
  void finish() {
    for (const Step &step : steps)
      if (std::any_of(work_.begin(), work_.end(),
                      [&](const Work &work) { return work.queue == step.number; }))
        run({"wait", step.number, step.line, 0, 0, step.number, -1, -1, -1, 0});
    for (Work &work : work_)
      settle(work.done);
    takeWork([](const Work &) { return true; });
    awaited_.clear();
    for (auto step = steps.rbegin(); step != steps.rend(); ++step)
      if (objects_.count(step->number) != 0)
        run({step->verb == "allocate" ? "free" : "drop", 0, step->line, 0, 0, step->number, -1, -1,
             -1, 0});
  }

  bool failed() const { return failed_; }

private:
  /// Something whose creation failed is missing, and the steps that use it are skipped.
  bool has(int object) const { return object < 0 || objects_.count(object) != 0; }

  template <class T> T &get(int object) { return *static_cast<T *>(objects_[object].get()); }
  template <class T> void make(const Step &step, T object) {
    objects_[step.number] = std::make_shared<T>(std::move(object));
  }

  void broke(const char *rule, const Step &step, const std::string &how) {
    std::fprintf(stderr, "tenure-rule %s %d %s\n", rule, step.line, how.c_str());
    failed_ = true;
  }

  static std::vector<sycl::device> devicesIn(unsigned mask) {
    const std::vector<sycl::device> all = sycl::device::get_devices(sycl::info::device_type::gpu);
    std::vector<sycl::device> chosen;
    for (unsigned index = 0; mask >> index != 0; ++index)
      if ((mask >> index & 1) != 0)
        chosen.push_back(all.at(index));
    return chosen;
  }

  /// A wait that fails may not have reached the driver, so it is tried again.
  template <class Waitable> bool settleOne(Waitable &waitable) {
    for (int tries = 0; tries < 3; ++tries)
      try {
        waitable.wait();
        return tries == 0;
      } catch (const std::exception &error) {
        broke("spurious-error", steps.back(), std::string("a wait fails: ") + error.what());
      }
    return false;
  }

  void settle(Events &events) {
    for (sycl::event &event : events)
      settleOne(event);
  }

  /// Checks and forgets the work that is over.
  template <class IsOver> void takeWork(const IsOver &isOver) {
    std::vector<Work> taken;
    for (Work &work : std::exchange(work_, {}))
      (isOver(work) ? taken : work_).push_back(std::move(work));
    for (const Work &work : taken) {
      if (work.tag && *work.word != *work.tag)
        broke(*work.word == 0 ? "wrong-order" : "wrong-kernel", *work.step,
              *work.word == 0 ? "its kernel has not run by the end of a wait for it"
                              : "it ran the kernel of another library");
      try {
        if (work.word != nullptr)
          sycl::free(work.word, *work.context);
      } catch (const std::exception &error) {
        broke("spurious-error", *work.step, std::string("a free fails: ") + error.what());
      }
    }
  }

  /// A submission that fails may still have queued its work, so the queue is then waited for.
  template <class Submit>
  Events submit(const Step &step, int queue, Events after, const Submit &command) {
    const Events awaited = std::move(awaited_[queue]);
    awaited_.erase(queue);
    after.insert(after.end(), awaited.begin(), awaited.end());
    work_.push_back({&step, queue, {}, {}, nullptr, {}});
    Events done;
    try {
      done.push_back(command(get<sycl::queue>(queue), after));
    } catch (...) {
      settleOne(get<sycl::queue>(queue));
      throw;
    }
    if (keepsEvents)
      work_.back().done = done;
    return done;
  }

  static sycl::event launch(const Step &step, sycl::queue &queue, const Events &after,
                            unsigned *word) {
    using Launch = void(sycl::queue &, const Events &, unsigned *, Events &);
    const std::string name = "tenureLaunch" + std::to_string(step.kernel);
    Events done;
    reinterpret_cast<Launch *>(dlsym(libraries.at(step.library), name.c_str()))(queue, after, word,
                                                                                done);
    return done.front();
  }

  /// Queues a command that gives `memory` the `value`, after whatever has used that before.
  template <class Submit>
  void write(const Step &step, int queue, Memory &memory, std::optional<unsigned> value,
             const Submit &command) {
    memory.value.reset();
    memory.last = submit(step, queue, memory.last, command);
    memory.value = value;
  }

  void perform(const Step &step) {
    if (step.verb == "load") {
      void *library = dlopen(libraryPaths.at(step.library).c_str(), RTLD_NOW | RTLD_LOCAL);
      if (library == nullptr) {
        std::fprintf(stderr, "%s\n", dlerror());
        std::abort();
      }
      libraries.at(step.library) = library;
    } else if (step.verb == "unload") {
      dlclose(libraries.at(step.library));
    } else if (step.verb == "context") {
      make(step, Context{makeContext(devicesIn(step.value))});
    } else if (step.verb == "queue") {
      make(step, makeQueue(get<Context>(step.first).context, devicesIn(step.value).front()));
    } else if (step.verb == "drop") {
      objects_.erase(step.first);
    } else if (step.verb == "exit") {
      for (Work &work : work_) // A runtime may free its memory at exit, before the last wait.
        work.tag.reset();
      std::exit(failed_ ? brokenRule : 0);
    } else if (!performWork(step)) {
      performOnMemory(step);
    }
  }

  bool performWork(const Step &step) {
    if (step.verb == "launch") {
      submit(step, step.first, {}, [&](sycl::queue &queue, const Events &after) {
        Work &work = work_.back();
        work.context = queue.get_context();
        work.word = sycl::malloc_shared<unsigned>(1, queue);
        if (work.word == nullptr)
          throw std::bad_alloc();
        *work.word = 0;
        sycl::event done = launch(step, queue, after, work.word);
        work.tag = step.value;
        return done;
      });
    } else if (step.verb == "wait") {
      settleOne(get<sycl::queue>(step.first));
      takeWork([&](const Work &work) { return work.queue == step.first; });
    } else if (step.verb == "event") {
      Event event;
      for (const Work &work : work_)
        if (work.queue == step.first) {
          event.events.insert(event.events.end(), work.done.begin(), work.done.end());
          event.covered.push_back(work.step);
        }
      make(step, std::move(event));
    } else if (step.verb == "await") {
      for (const sycl::event &event : get<Event>(step.first).events)
        awaited_[step.second].push_back(event);
    } else if (step.verb == "wait-event" || step.verb == "poll") {
      Event event = get<Event>(step.first);
#ifdef TENURE_HAS_POLLS
      if (step.verb == "poll" && !std::all_of(event.events.begin(), event.events.end(), isComplete))
        return true;
#endif
      if (step.verb != "poll")
        settle(event.events);
      takeWork([&](const Work &work) {
        return std::count(event.covered.begin(), event.covered.end(), work.step) != 0;
      });
    } else {
      return false;
    }
    return true;
  }

  void performOnMemory(const Step &step) {
    if (step.verb == "allocate") {
      const sycl::context &context = get<Context>(step.first).context;
      const auto kind = step.kernel == 0   ? sycl::usm::alloc::device
                        : step.kernel == 1 ? sycl::usm::alloc::host
                                           : sycl::usm::alloc::shared;
      void *word = sycl::malloc(sizeof(unsigned), devicesIn(step.value).front(), context, kind);
      if (word == nullptr)
        throw std::bad_alloc();
      return make(step, Memory{context, static_cast<unsigned *>(word), {}, {}});
    }
    const std::shared_ptr<void> held = objects_[step.first];
    auto &memory = get<Memory>(step.first);
    if (step.verb == "free") {
      objects_.erase(step.first);
      settle(memory.last);
      sycl::free(memory.word, memory.context);
    } else if (step.verb == "compute") {
      write(step, step.second, memory, step.value, [&](sycl::queue &queue, const Events &after) {
        return launch(step, queue, after, memory.word);
      });
#ifdef TENURE_HAS_FILLS
    } else if (step.verb == "fill") {
      const unsigned byte = step.value & 0xFF;
      write(step, step.second, memory, byte * 0x01010101,
            [&](sycl::queue &queue, const Events &after) {
              return fill(queue, memory.word, static_cast<int>(byte), after);
            });
#endif
#ifdef TENURE_HAS_COPIES
    } else if (step.verb == "fetch") {
      unsigned value = 0;
      memory.last =
          submit(step, step.second, memory.last, [&](sycl::queue &queue, const Events &after) {
            return copy(queue, &value, memory.word, after);
          });
      settle(memory.last);
      if (memory.value && value != *memory.value)
        broke("wrong-memory", step, "it reads another value than the one that was written last");
#endif
    }
  }

  std::map<int, std::shared_ptr<void>> objects_;
  /// By queue: what its next command is to follow.
  std::map<int, Events> awaited_;
  std::vector<Work> work_;
  bool failed_ = false;
};

/// After an `exit` step, a static's destructor releases what is left, as in many programs.
struct MainThread : Thread {
  ~MainThread() {
    const bool failedBefore = failed();
    finish();
    if (failed() && !failedBefore)
      std::_Exit(brokenRule);
  }
} mainThread;

/// Returns where the block that starts at `first` ends.
std::size_t runBlock(std::size_t first) {
  std::map<int, std::vector<const Step *>> stepsByThread;
  std::size_t end = first;
  for (; end < steps.size() && steps[end].block == steps[first].block; ++end)
    stepsByThread[steps[end].thread].push_back(&steps[end]);
  std::map<int, Thread> children;
  for (const auto &[thread, own] : stepsByThread)
    children.try_emplace(thread, mainThread, own);
  for (std::size_t at = first; at < end; ++at)
    if (steps[at].verb == "drop" || steps[at].verb == "free")
      mainThread.forget(steps[at].first);
  std::vector<std::thread> threads;
  threads.reserve(children.size());
  for (auto &[thread, child] : children)
    threads.emplace_back(&Thread::runInBlock, &child, stepsByThread[thread], steps[first].number);
  for (std::thread &thread : threads)
    thread.join();
  for (auto &[thread, child] : children)
    mainThread.join(child);
  return end;
}

int interpret(const char *path) {
  std::ifstream plan(path);
  plan >> keepsEvents;
  for (Step step; plan >> step.verb >> step.number;)
    if (step.verb == "library") {
      std::getline(plan >> std::ws, libraryPaths[step.number]);
      libraries[step.number] = nullptr;
    } else {
      plan >> step.line >> step.block >> step.thread >> step.first >> step.second >> step.library >>
          step.kernel >> step.value;
      steps.push_back(step);
    }
  for (std::size_t next = 0; next < steps.size();)
    if (steps[next].block != 0)
      next = runBlock(next);
    else
      mainThread.run(steps[next++]);
  mainThread.finish();
  return mainThread.failed() ? brokenRule : 0;
}

#endif

} // namespace tenure_interpreter
// NOLINTEND(misc-unused-parameters,modernize-use-ranges,readability-container-contains)

int main([[maybe_unused]] int count, [[maybe_unused]] char **words) {
#ifndef TENURE_PROBE
  return count == 2 ? tenure_interpreter::interpret(words[1]) : 2;
#endif
}
