#pragma once

#include "diagnostic_set.h"
#include "records.h"

namespace tenure::checker {

/// What a checked process writes: its trace, if one is wanted, and its notes for `tenure run`. Each
/// line is one write to a file in append mode, so processes can share it and a crash loses nothing.
class ProcessLog {
public:
  ProcessLog(std::string folder, std::string trace, bool asks);

  /// Starts the lines of this process.
  void open(Api api);
  /// The number of the stack with these return addresses, after so many libraries were unloaded.
  std::uint32_t stack(std::span<const Address> frames, std::uint64_t unloads);
  void call(const CallRecord &call);
  void returned(const CallRecord &call, std::string_view result);
  /// Returns whether it is suppressed. That is asked only if the call could then go through.
  bool found(const Diagnostic &diagnostic);
  /// For what no trace of the calls could show, and so is itself written there.
  void foundInAccess(const Diagnostic &diagnostic, std::uint64_t times);
  /// The call is the one that was made to fail.
  void injected(const CallRecord &call);
  void problem(std::string_view text);
  /// Tells the user something that does not spoil the run.
  void remark(std::string_view text);
  /// Nothing more is traced.
  void exit(std::uint64_t calls);

private:
  RecordWriter &begin(std::string_view type, auto value);
  bool note(std::string_view line) const;
  void trace(std::string_view line);
  void noteFinding(const Diagnostic &diagnostic, std::uint64_t times, std::uint64_t question = 0,
                   bool traced = false);
  bool awaitAnswer(std::uint64_t question) const;

  std::string folder_, tracePath_;
  bool asks_;
  int traceFile_ = -1;
  std::uint64_t process_ = 0;
  RecordWriter line_;
  DiagnosticSet diagnostics_, accesses_;
  std::map<std::vector<std::string>, std::uint32_t> stacks_;
  std::map<std::vector<Address>, std::uint32_t> byAddress_;
  std::uint64_t unloads_ = 0;
};

} // namespace tenure::checker
