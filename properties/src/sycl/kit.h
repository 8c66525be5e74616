#pragma once

#include "tenure/models/step.h"

#include <map>

namespace tenure::properties {

/// The parts of SYCL that a runtime may lack.
struct SyclParts {
  bool contexts = true, fills = true, copies = true, polls = true;
};

/// The interpreter and the kernel libraries, as the user's compiler builds them.
class SyclKit {
public:
  /// Builds the interpreter with the parts that the runtime has. Throws `Error`, with the
  /// compiler's output, if it cannot be built even without them.
  SyclKit(std::string compiler, std::string folder);

  const std::string &interpreter() const { return interpreter_; }
  const SyclParts &parts() const { return parts_; }
  /// A sentence for each part that is left out.
  std::vector<std::string> omissions() const;

  /// The path of the library that `declaration` describes, which is built on first use. Its
  /// function `tenureLaunchN` launches its Nth kernel, which writes a `ProbeResult` with `tag`.
  const std::string &library(const model::Step &declaration, std::uint32_t tag);

private:
  bool compile(const std::string &source, const std::string &options,
               const std::string &output) const;
  [[noreturn]] void refuse(const char *what) const;

  const std::string compiler_, folder_;
  const std::string interpreter_ = folder_ + "/interpreter", log_ = folder_ + "/log";
  SyclParts parts_;
  std::map<std::pair<std::string, model::Names>, std::string> libraries_;
};

} // namespace tenure::properties
