// The interpreter's two files: the plan that properties/src/sycl/plan.cpp writes, and the
// observations that properties/src/sycl/judge.cpp reads.
#pragma once

#include "parts.h"

#include <fstream>
#include <iomanip>
#include <map>
#include <string>

namespace tenure_interpreter {

/// What was seen of a step.
struct Seen {
  /// `skipped`, `done`, `failed`, or `no-device` if the runtime lists too few.
  const char *outcome = "skipped";
  std::string error;
  /// What a `fetch` got, or what a launch's memory held at the end of the first wait for it.
  Words words{};
  /// Of a `poll`: the event is over. Of a launch: its memory has been read.
  bool answer = false;
};

/// An object is known by the number of the step that made it, and a library by that of its
/// declaration.
struct Step {
  std::string verb;
  int number = 0, block = 0, thread = 0;
  /// The objects that it uses, or -1.
  int first = -1, second = -1;
  int library = -1;
  /// A kernel of the library, or a kind of memory.
  int which = 0;
  /// A kernel's argument, a fill's byte, or a set of devices.
  unsigned value = 0;
  /// Where a `fetch` copies to. That may outlast the step, if its wait fails.
  Words fetched{};
  /// It stays in memory until the end, because writing a file would order the threads.
  Seen seen;
};

struct Library {
  std::string path;
  void *handle = nullptr;
};

struct Plan {
  void read(const char *path) {
    std::ifstream file(path);
    file >> keepsEvents >> stopsAt;
    for (Step step; file >> step.verb >> step.number;)
      if (step.verb == "library") {
        std::getline(file >> std::ws, libraries[step.number].path);
      } else {
        file >> step.block >> step.thread >> step.first >> step.second >> step.library >>
            step.which >> step.value;
        steps.push_back(step);
      }
  }

  void writeObservations(std::ostream &file) const {
    for (const Step &step : steps) {
      file << step.number << ' ' << step.seen.outcome << ' ' << step.seen.answer;
      for (const unsigned word : step.seen.words)
        file << ' ' << word;
      file << ' ' << std::quoted(step.seen.error) << '\n';
    }
    file << "end" << std::flush;
  }

  /// A held event keeps things alive, so events are kept only where a step needs them.
  bool keepsEvents = false;
  /// The step before which a debugger is to stop, or -1.
  int stopsAt = -1;
  std::vector<Step> steps;
  std::map<int, Library> libraries;
};

} // namespace tenure_interpreter
