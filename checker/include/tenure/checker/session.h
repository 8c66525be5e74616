#pragma once

#include "tenure/report/symbolizer.h"
#include "tenure/temporary_folder.h"

#include <cstdio>
#include <set>

namespace tenure::checker {

class Record;
class StackTable;

/// Names and values. An empty value means that the variable is unset.
using Environment = std::vector<std::pair<const char *, std::string>>;

struct SessionOptions {
  /// Stand in front of the real liboffload: `library`, or if that is empty the program's own.
  bool real = false;
  std::string library;
  /// `22`, `23` or `trunk`; if empty, what the program needs.
  std::string api;
  /// An existing file to which every call is appended, or empty.
  std::string trace;
  /// Give a new object the handle of the one destroyed last, and free memory at once.
  bool reuse = false;
  /// Where to make the session's temporary folder, if not in the usual place.
  std::string folder;

  /// The same, with the version of liboffload that shows the most of `program`, if it is free to
  /// choose.
  SessionOptions suitedTo(const std::string &program) const;
};

/// Findings in the order of their arrival. Those of one rule from the same stacks count as one.
class FindingSet {
public:
  void add(report::Finding finding);
  std::vector<report::Finding> findings;

private:
  std::map<std::string, std::size_t> indexes_;
};

/// What the checker saw in all the processes of one run.
struct RunFindings {
  std::vector<report::Finding> findings, suppressed;
  /// A call was made to fail. Each finding then ends with that call.
  bool injected = false;
  /// How many processes loaded liboffload, how many of them exited, and the calls of those.
  std::uint64_t started = 0, exited = 0, calls = 0;
  /// Why the run was not fully checked, if it was not.
  std::set<std::string> problems;
  /// What the user should know, though it does not spoil the run.
  std::set<std::string> notes;
};

/// Checks the runs of a program that the caller starts, one run at a time. The checked processes
/// write their notes into the session's temporary folder.
class Session {
public:
  /// Throws `Error` if a program cannot be checked as asked.
  Session(const SessionOptions &options, std::vector<report::Suppression> suppressions);
  ~Session();

  /// The variables that put the checker into a program. Each process fails its call number
  /// `failing`, unless that is 0.
  Environment environment(std::uint64_t failing = 0) const;

  void beginRun();
  /// If there are suppressions, call this every few milliseconds while the program runs. A process
  /// whose faulty call could go through waits here to learn whether the finding is suppressed.
  void answerQuestions();
  /// `signal` is what ended the program, or 0. After an injected failure, a memory fault is a
  /// crash.
  RunFindings endRun(int signal);

  report::Symbolizer &symbolizer();
  /// The `source` lines of a trace, for every stack so far.
  std::string sourceRecords();

private:
  void take(const Record &record);
  void takeFinding(const Record &record);
  report::Event eventOf(std::string_view title, std::string_view call, std::uint64_t process,
                        std::uint64_t thread, std::uint64_t stack);

  TemporaryFolder folder_;
  std::string notesPath_ = folder_.path() + "/notes";
  std::vector<report::Suppression> suppressions_;
  Environment environment_;
  std::unique_ptr<StackTable> stacks_;

  struct CurrentRun {
    /// Kept open, because a process that cannot write a note removes the file.
    std::unique_ptr<std::FILE, int (*)(std::FILE *)> notes{nullptr, std::fclose};
    /// The start of a line that is still being written.
    std::string unread;
    /// The table's number for each stack, by process and that process's own number.
    std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint32_t> stacks;
    FindingSet found;
    std::optional<report::Event> injected;
    RunFindings report;
  } run_;
};

} // namespace tenure::checker
