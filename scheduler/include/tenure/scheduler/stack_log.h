// The stacks that explain a finding. They are written by a process that may be dying, and are given
// their source lines by another.
#pragma once

#include "tenure/scheduler/scheduler.h"
#include "tenure/scheduler/shared.h"

#include <climits>
#include <ucontext.h>

namespace tenure::scheduler {

/// How a report names a thread.
inline std::string nameOf(ThreadId thread) {
  return thread == mainThread ? "the main thread" : "thread " + std::to_string(thread);
}

/// Writes the instruction at `address` as `FILE+0xOFFSET`. It is safe in a signal handler, but
/// only one thread may call it at a time.
std::string_view placeOf(std::uintptr_t address, std::array<char, PATH_MAX + 32> &buffer);

class StackLog {
public:
  enum class Role : std::uint8_t {
    /// Where the choice with the entry's `index` in the log was made.
    Choice,
    /// Where the memory that the finding is about was freed.
    Freed,
    /// Where it was allocated, read or written.
    Made,
    Read,
    Write,
    /// Where the case failed.
    Failure,
    /// Where a thread stood in a deadlock or a hang.
    Stuck,
  };

  struct Stack {
    Role role;
    ThreadId thread;
    std::size_t index;
    /// Innermost first, and without the harness's own.
    std::vector<std::string> places;

    /// What happened there, given the name of its thread.
    std::string title(const std::string &name) const;
  };

  /// The caller's stack, as `Stack::places`.
  static std::vector<std::string> placesHere();
  /// The same of a stack that was kept as return addresses.
  static std::vector<std::string> placesOf(std::span<const std::uintptr_t> calls);

  void clear();
  /// Adds the caller's stack. In a signal handler, that is the stack of what it interrupted.
  void add(Role role, ThreadId thread, std::size_t index = 0);
  /// Adds a stack that was kept as return addresses.
  void add(Role role, ThreadId thread, std::size_t index, std::span<const std::uintptr_t> calls);
  /// Adds what explains `problem`: the running thread's stack, or every thread's.
  void add(StopReason problem, Scheduler &scheduler);
  /// Whether it has the stack of a failure that ends the case.
  bool explainsFailure() const;
  std::vector<Stack> stacks() const;

  /// Has a signal that kills this process add its stack first.
  void catchCrashes();
  /// What the registers said of a crash, as the end of a sentence. It may be empty.
  std::string_view crashDetail() const;

private:
  void addEntry(Role role, ThreadId thread, std::size_t index,
                std::span<const std::uintptr_t> instructions);
  void addCrash(int signal, mcontext_t &machine);

  struct Entry {
    Role role;
    ThreadId thread;
    std::size_t index, textEnd;
  };

  FixedList<Entry, 4096> entries_;
  /// The places, each with a NUL after it.
  FixedList<char, std::size_t{1} << 24> text_;
  bool heldRubbish_ = false, ranUnmappedCode_ = false;
};

} // namespace tenure::scheduler
