#pragma once

#include "judge.h"
#include "records.h"
#include "tenure/checker/verdict.h"

namespace llvm::symbolize {
class LLVMSymbolizer;
}

namespace tenure::checker {

/// The stacks of every process, each once, and the source lines of their frames.
class Sources {
public:
  Sources();
  ~Sources();

  /// Takes a `stack` record, and returns a number for it, which is never 0.
  std::uint32_t addStack(const Record &record);
  /// Takes a `source` record.
  void addSource(const Record &record);
  /// A file that has changed since then would give wrong lines, and is not read.
  void trustFilesUntil(std::uint64_t unixNanoseconds) { trusted_ = unixNanoseconds; }

  /// With a frame for each inlined call, and none for what calls `main`.
  std::vector<Frame> frames(std::uint32_t stack);
  /// A `source` record for every frame, so that a trace needs none of the program's files.
  std::string records();

  Finding finding(const Tally::Entry &entry);

private:
  const std::vector<Frame> &resolve(const std::string &place);

  using Stacks = std::map<std::vector<std::string>, std::uint32_t>;
  Stacks numbers_;
  std::vector<Stacks::const_iterator> stacks_;
  std::map<std::string, std::vector<Frame>> resolved_;
  std::uint64_t trusted_ = UINT64_MAX;
  std::unique_ptr<llvm::symbolize::LLVMSymbolizer> symbolizer_;
};

} // namespace tenure::checker
