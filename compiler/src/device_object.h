// From a device pass's output to the bitcode that an object file stores.
#pragma once

#include "tenure/target.h"

#include <llvm/IR/Module.h>

namespace tenure::compiler {

/// Checks `bitcode` against the host's module, and reduces its debug information to line numbers,
/// unless `forDebugger`. Throws a `SourceError`.
std::string finishDeviceObject(std::string_view bitcode, const llvm::Module &host,
                               const Target &target, bool forDebugger);

/// clang drops SYCL's kernel attributes, with a warning. Throws a `SourceError` if `log`, a device
/// pass's output, has that warning for an attribute that would have changed the kernel.
void refuseDroppedAttributes(std::string_view log, const Target &target);

/// Whether it was declared `SYCL_EXTERNAL`. Stored bitcode marks that with the attribute `hot`.
inline bool isExternal(const llvm::GlobalValue &value) {
  const auto *function = llvm::dyn_cast<llvm::Function>(&value);
  return function != nullptr && function->hasFnAttribute(llvm::Attribute::Hot) &&
         !function->hasLocalLinkage();
}

} // namespace tenure::compiler
