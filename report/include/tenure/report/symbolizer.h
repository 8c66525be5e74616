#pragma once

#include "tenure/report/finding.h"

#include <map>
#include <memory>

namespace llvm::symbolize {
class LLVMSymbolizer;
}

namespace tenure::report {

/// Turns places, written `FILE+0xOFFSET`, into functions and source lines. It reads the files
/// themselves, so the process that the places came from may have ended.
class Symbolizer {
public:
  Symbolizer();
  ~Symbolizer();

  /// The frames of a stack, innermost first. Each inlined call has one, and the callers of `main`
  /// have none. A place that cannot be resolved gives a frame with only the place.
  std::vector<Frame> symbolize(std::span<const std::string> places);

  /// A file that has changed since then would give wrong lines, and is not read.
  void trustFilesUntil(std::uint64_t unixNanoseconds) { trustedUntil_ = unixNanoseconds; }

  /// The frames of each place so far. A place that the caller adds is not looked up.
  std::map<std::string, std::vector<Frame>> resolved;

private:
  const std::vector<Frame> &resolve(const std::string &place);

  std::uint64_t trustedUntil_ = UINT64_MAX;
  std::unique_ptr<llvm::symbolize::LLVMSymbolizer> llvm_;
};

} // namespace tenure::report
