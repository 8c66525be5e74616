// The commands that one thread has submitted, until SYCL's rules say that they are over.
#pragma once

#include "files.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <set>
#include <utility>

// NOLINTBEGIN(readability-container-contains): this is C++17.
namespace tenure_interpreter {

/// Only the first failure of a step is kept.
inline void fail(Step &step, const std::string &error) {
  if (step.seen.error.empty())
    step.seen.error = error;
  step.seen.outcome = "failed";
}

/// A wait that fails may not have reached the driver, so it is tried again.
template <class Waitable> void waitFor(Waitable &waitable, Step &blamed) {
  for (int tries = 0; tries < 3; ++tries)
    try {
      return waitable.wait();
    } catch (const std::exception &error) {
      fail(blamed, std::string("in a wait: ") + error.what());
    }
}

inline void waitFor(Events &events, Step &blamed) {
  for (sycl::event &event : events)
    waitFor(event, blamed);
}

/// Some commands, by their events and by their steps.
struct Commands {
  void add(const Commands &more) {
    events.insert(events.end(), more.events.begin(), more.events.end());
    steps.insert(more.steps.begin(), more.steps.end());
  }

  Events events;
  std::set<const Step *> steps;
};

class PendingWork {
public:
  struct Command {
    Step *step;
    int queue;
    /// Its event, if the plan keeps those.
    Events done;
    /// The commands that it awaits.
    std::set<const Step *> follows;
    /// A launch has memory of its own, for what its kernel writes.
    std::optional<sycl::context> context;
    unsigned *words = nullptr;
  };

  /// The result lasts until the next change.
  Command &add(Step &step, int queue) {
    return commands_.emplace_back(Command{&step, queue, {}, {}, {}, nullptr});
  }

  void take(PendingWork &other) {
    for (Command &command : std::exchange(other.commands_, {}))
      commands_.push_back(std::move(command));
  }

  Commands on(int queue) const {
    Commands all;
    for (const Command &command : commands_)
      if (command.queue == queue)
        all.add({command.done, {command.step}});
    return all;
  }

  /// The commands of `over` have been waited for. Ends them, and those that they await.
  void end(std::set<const Step *> over) {
    for (auto command = commands_.rbegin(); command != commands_.rend(); ++command)
      if (over.count(command->step) != 0)
        over.insert(command->follows.begin(), command->follows.end());
    std::vector<Command> ended;
    for (Command &command : std::exchange(commands_, {}))
      (over.count(command.step) != 0 ? ended : commands_).push_back(std::move(command));
    for (const Command &command : ended)
      if (command.words != nullptr)
        takeResult(command);
  }

  /// For the work of queues that are gone.
  void waitForAll() {
    std::set<const Step *> all;
    for (Command &command : commands_) {
      waitFor(command.done, *command.step);
      all.insert(command.step);
    }
    end(std::move(all));
  }

  /// A runtime may free its memory at exit, before the last wait.
  void readNoMore() { reads_ = false; }

private:
  void takeResult(const Command &launch) const {
    Seen &seen = launch.step->seen;
    seen.answer = reads_;
    if (reads_)
      std::memcpy(seen.words.data(), launch.words, sizeof seen.words);
    try {
      sycl::free(launch.words, *launch.context);
    } catch (const std::exception &error) {
      fail(*launch.step, std::string("in the free of its kernel's memory: ") + error.what());
    }
  }

  std::vector<Command> commands_;
  bool reads_ = true;
};

} // namespace tenure_interpreter
// NOLINTEND(readability-container-contains)
