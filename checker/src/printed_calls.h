// What the calls that OFFLOAD_TRACE=1 has printed mean to the rules.
#pragma once

#include "trace_analyzer.h"

namespace tenure::checker {

/// The first run of letters, digits and underscores, if only blanks stand before it.
std::string_view wordAt(std::string_view text);

struct Parameter {
  std::string_view name, value;

  /// Zero for a null pointer.
  std::optional<Address> address() const;
  /// What it points to, which is printed after it in brackets.
  Parameter target() const { return {name, value.substr(value.rfind('(') + 1)}; }
  std::size_t number() const;
};

struct PrintedCall {
  const Function *function;
  /// One for each parameter.
  std::span<const Role> roles;
  std::span<const Parameter> parameters;
  std::string_view result;
  std::uint64_t line;
  /// It is the last olShutDown.
  bool isLast = false;
};

/// Validates the calls of one text, in order.
class PrintedCalls {
public:
  explicit PrintedCalls(TraceAnalyzer &analyzer) : analyzer_(analyzer) {}

  /// Returns false if calls are missing before it, or it cannot be read. That counts as a gap.
  bool add(PrintedCall printed);
  /// Forgets all that went before.
  void gap(std::uint64_t line);
  void finish();

private:
  void open(const Function &function);
  bool readParameters(CallRecord &call, const PrintedCall &printed) const;
  void touch(CallRecord &call, Address pointer, const Parameter *side) const;
  void countStarts(CallRecord &call, bool ok, bool isLast);

  TraceAnalyzer &analyzer_;
  std::unique_ptr<Validator> validator_;
  std::size_t starts_ = 0;
  bool counted_ = false, cut_ = false;
};

} // namespace tenure::checker
