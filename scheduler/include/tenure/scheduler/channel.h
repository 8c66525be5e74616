// How tenure speaks to the scheduler that it has preloaded into a program.
//
// The program stops before its first constructor and becomes a fork server. For each byte on its
// socket it forks one case, and answers with that case's wait status. All else is in shared memory,
// which is up to date whenever a case dies.
#pragma once

#include "tenure/scheduler/stack_log.h"
#include "tenure/scheduler/strategies.h"
#include "tenure/scheduler/transcript.h"

#include <csignal>

namespace tenure::scheduler {

struct Channel {
  /// The descriptors of this memory and of the socket, far above a program's own.
  static constexpr int memoryFile = 1001, socketFile = 1002;
  /// Set in the environment of a program that has them.
  static constexpr const char *variable = "TENURE_SEARCHED";
  /// Asks the running thread why it has not reached a scheduling point. Few programs use this
  /// signal, and it is ignored while there is no handler, as during an `exec`.
  static constexpr int probeSignal = SIGURG;

  /// Who answers the questions that the script leaves open.
  enum class Answers : std::uint8_t {
    Usual,
    Random,
    Nearby,
    /// First the `plan`, and then the usual answers. A transcript is kept.
    Planned,
  };

  static constexpr unsigned bitOf(StopReason problem) {
    return 1U << static_cast<unsigned>(problem);
  }

  /// An error in the use of memory that the case went past. Its stacks have its number, from 1.
  struct Note {
    StopReason problem;
    std::array<char, 160> message{};
  };

  struct Request {
    Answers answers = Answers::Usual;
    /// A nearby run takes its seed too.
    RandomOptions random;
    NearbyOptions nearby;
    /// After the plan, every address is reused.
    bool reuseEverything = false;
    Time shortWait{};
    std::uint64_t mostIdleRounds = 0;
    /// Keep what a report needs: the stack of each choice, and of the free of `watched`.
    bool detailed = false;
    const void *watched = nullptr;
    /// Errors in the use of memory that do not end the case, by `bitOf`: those that are only
    /// counted, and those that are kept as notes.
    unsigned ignored = 0, noted = 0;
    /// Run one case with no server, and stop in the debugger if it fails.
    bool debugged = false;
  };

  struct Result {
    std::optional<StopReason> problem;
    /// For a problem with freed memory, the start of its block.
    const void *block = nullptr;
    QuestionCounts length;
    /// A hash of the questions. Runs that repeat have the same.
    std::uint64_t digest = 0;
    std::uint32_t threads = 0, children = 0, ignored = 0;
    /// The timing of something that the scheduler cannot see has had a part: a thread blocked in
    /// this system call, or was interrupted after computing for long, or waited for an outsider.
    std::optional<long> blockedIn;
    bool interrupted = false, awaitedOutside = false;
  };

  /// What the watchdog knew when it sent `probeSignal`.
  struct Probe {
    std::uint64_t beats = 0;
    /// The system call in which the thread slept, or -1.
    long call = -1;
    /// The case is out of time, and is to end as a hang.
    bool isLast = false;
    std::atomic<bool> answered = true;
    /// How often in a row a thread had been found in such a call, when it went back into it.
    unsigned stalls = 0;
    std::uint64_t resumedAt = 0;
  };

  Request request;
  Result result;
  Probe probe;
  CaseProgress progress;
  /// The process of the server, and of the case.
  std::atomic<pid_t> server = 0, process = 0;
  std::array<char, 4096> message{};

  ChoiceLog choices;
  ChoiceLog script;
  /// For a nearby run.
  ChoiceLog known;
  FixedList<unsigned, std::size_t{1} << 24> plan;
  FixedList<Note, 1024> notes;
  StackLog stacks;
  Transcript transcript;
};

} // namespace tenure::scheduler
