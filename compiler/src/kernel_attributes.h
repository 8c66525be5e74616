// Clang does not know SYCL's kernel attributes. So a source that has any is preprocessed, its
// attributes are rewritten as annotations, and clang compiles that text only to evaluate them.
#pragma once

#include "command_line.h"

#include <llvm/IR/Module.h>

#include <map>

namespace tenure::compiler {

struct KernelAttributes {
  /// In SYCL's order of dimensions. Empty if any size will do.
  std::vector<std::uint64_t> groupSize;
  std::uint64_t subGroupSize = 0;
  /// Bit N is for the `sycl::aspect` N.
  std::uint64_t aspects = 0;
};
/// By the kernel's symbol.
using AttributesByKernel = std::map<std::string, KernelAttributes>;

/// What a device pass's log says of the attributes that clang ignored.
struct IgnoredAttributes {
  /// Whether any is one that `withAnnotations` rewrites.
  bool honoured = false;
  /// For those that are neither that nor hints, outside the system's headers.
  std::string warnings;
};

/// Throws if the source has an attribute that a kernel may depend on, and that tenure lacks.
/// `options` are the pass's.
IgnoredAttributes ignoredAttributes(std::string_view log, const Words &options);

/// `source` has been preprocessed, with no line markers.
std::string withAnnotations(std::string_view source);
AttributesByKernel readAnnotations(const llvm::Module &annotated);

/// Gives the kernels their attributes, and returns the lines of an `on_device::NeedsNote`.
std::string applyAttributes(llvm::Module &device, const AttributesByKernel &attributes,
                            const Target &target, std::uint64_t unit);

} // namespace tenure::compiler
