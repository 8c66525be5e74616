#pragma once

#include "records.h"
#include "tenure/report/symbolizer.h"

#include <functional>

namespace tenure::checker {

/// A `finding` record.
struct RecordedFinding {
  /// `numberOf` turns its process's numbers of stacks into a `StackTable`'s.
  RecordedFinding(const Record &record,
                  const std::function<std::uint32_t(std::uint64_t)> &numberOf);

  report::Finding finding;
  /// One for each event.
  std::vector<std::uint32_t> stacks;
};

/// The stacks of every process, each once, and the source lines of their frames.
class StackTable {
public:
  /// Takes a `stack` record, and returns a number for it, which is never 0.
  std::uint32_t addStack(const Record &record);
  /// Takes a `source` record.
  void addSource(const Record &record);
  /// Empty for stack 0.
  std::vector<report::Frame> frames(std::uint32_t stack);
  report::Finding withStacks(RecordedFinding recorded);
  /// A `source` record for every frame, so that a trace needs none of the program's files.
  std::string records();

  report::Symbolizer symbolizer;

private:
  using Stacks = std::map<std::vector<std::string>, std::uint32_t>;
  Stacks numbers_;
  std::vector<Stacks::const_iterator> stacks_;
};

} // namespace tenure::checker
