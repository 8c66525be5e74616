#pragma once

#include "judge.h"
#include "records.h"
#include "tenure/checker/verdict.h"
#include "tenure/report/output_file.h"
#include "tenure/report/symbolizer.h"

namespace tenure::checker {

/// The stacks of every process, each once, and the source lines of their frames.
class Sources {
public:
  /// Takes a `stack` record, and returns a number for it, which is never 0.
  std::uint32_t addStack(const Record &record);
  /// Takes a `source` record.
  void addSource(const Record &record);
  /// A `source` record for every frame, so that a trace needs none of the program's files.
  std::string records();

  Finding finding(const Tally::Entry &entry);

  report::Symbolizer symbolizer;

private:
  std::vector<report::Frame> frames(std::uint32_t stack);

  using Stacks = std::map<std::vector<std::string>, std::uint32_t>;
  Stacks numbers_;
  std::vector<Stacks::const_iterator> stacks_;
};

} // namespace tenure::checker
