// From a device pass's output to the bitcode that an object file stores.
#pragma once

#include "tenure/target.h"

#include <llvm/IR/Module.h>

namespace tenure::compiler {

/// Checks `device` against the host's module, and reduces its debug information to line numbers,
/// unless `forDebugger`. Throws a `SourceError`.
void finishDeviceObject(llvm::Module &device, const llvm::Module &host, const Target &target,
                        bool forDebugger);

/// Whether it was declared `SYCL_EXTERNAL`. Stored bitcode marks that with the attribute `hot`.
inline bool isExternal(const llvm::GlobalValue &value) {
  const auto *function = llvm::dyn_cast<llvm::Function>(&value);
  return function != nullptr && function->hasFnAttribute(llvm::Attribute::Hot) &&
         !function->hasLocalLinkage();
}

} // namespace tenure::compiler
