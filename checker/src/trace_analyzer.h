#pragma once

#include "diagnostic_set.h"
#include "stack_table.h"
#include "tenure/checker/check.h"
#include "tenure/report/perfetto.h"
#include "trace_page.h"

#include <set>

namespace tenure::checker {

/// Validates the calls that a reader finds in a trace, collects the findings, and feeds the
/// writers.
class TraceAnalyzer {
public:
  TraceAnalyzer(const ReportOptions &outputs, const std::string &title);

  /// A validator whose findings are kept as those of `process`.
  std::unique_ptr<Validator> validator(std::uint64_t process, Validator::Options options);
  /// `call.waived` says that the run let the call through, whatever rule it breaks.
  void begin(Validator &validator, CallRecord &call);
  /// Also for a call that never returned.
  void end(Validator &validator, CallRecord &call);
  /// `call` stands for the exit itself.
  void exit(Validator &validator, CallRecord call);
  /// One that the checker made of an access, on that line of the trace.
  void addFinding(RecordedFinding recorded, std::uint64_t line);
  /// Only the first of a topic is kept.
  void note(std::string_view topic, std::string text);
  CheckResult finish();

  StackTable stacks;

private:
  void write(const CallRecord &call);

  const ReportOptions &outputs_;
  CheckResult checked_;
  DiagnosticSet diagnostics_;
  /// Their stacks are read at the end, after the `source` records.
  std::vector<RecordedFinding> recorded_;
  /// The call that is being validated.
  const CallRecord *current_ = nullptr;
  /// The positions of the calls that have given a new finding, and are not yet written.
  std::set<std::uint64_t> offending_;
  std::vector<std::string_view> topics_;
  std::optional<TracePage> page_;
  std::optional<report::PerfettoWriter> perfetto_;
};

/// Reads one kind of trace.
class TraceReader {
public:
  virtual ~TraceReader() = default;
  /// The line may be changed, and a NUL follows it.
  virtual void read(std::span<char> line, std::uint64_t number) = 0;
  /// Some lines are missing here.
  virtual void gap(std::uint64_t number) = 0;
  virtual void finish() = 0;
};

bool isRecord(std::string_view line);
std::unique_ptr<TraceReader> recordReader(TraceAnalyzer &analyzer, const std::string &file);

bool isOffloadText(std::string_view line);
std::unique_ptr<TraceReader> offloadTextReader(TraceAnalyzer &analyzer);

} // namespace tenure::checker
