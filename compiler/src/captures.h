// What a kernel's function object holds. C++ cannot list a lambda's captures, but the debug
// information does, with their names, offsets and source lines.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>

#include <optional>
#include <string>

namespace tenure::compiler {

/// The user's lambda or function object, within the wrappers of sycl/tenure/entry.h.
const llvm::DICompositeType *functionObjectOf(const llvm::DICompositeType *body);

/// Throws a `SourceError` if `body` holds a reference, or an implicit capture of `this`.
void checkCaptures(const llvm::DICompositeType &body);

/// How two passes disagree about the bytes of a type.
struct LayoutDifference {
  /// Such as `point.x`; empty for the whole object.
  std::string member;
  /// Completes a sentence about the member.
  std::string text;
};

std::optional<LayoutDifference> compareLayouts(const llvm::DIType *host,
                                               const llvm::DIType *device);

/// Adds the offset of each pointer in a `type` that stands at `offset`.
void findPointers(const llvm::DIType *type, std::uint64_t offset,
                  std::vector<std::uint64_t> &offsets);

} // namespace tenure::compiler
