#pragma once

#include "base/text.h"

#include <stdexcept>

namespace tenure::compiler {

/// A mistake in the user's code. The text is a whole diagnostic, in the form of clang's.
class SourceError : public std::runtime_error {
public:
  /// `location` is `FILE:LINE`, or empty for an object that has no line numbers.
  template <class... Parts>
  explicit SourceError(const std::string &location, const Parts &...parts)
      : std::runtime_error(
            concat(location.empty() ? "tenure-c++" : location, ": error: ", parts...)) {}
};

/// `FILE:LINE` of any node of LLVM's debug information that has them.
template <class Node> std::string locationOf(const Node *node) {
  return node == nullptr ? "" : concat(node->getFilename().str(), ":", node->getLine());
}

} // namespace tenure::compiler
