#pragma once

#include "tenure/mock_code.h"

#include <llvm/IR/Function.h>

namespace tenure::compiler {

/// Whether the kernel takes one closure by value, as all do that `<sycl/sycl.hpp>` makes; and is
/// not for AddressSanitizer, which would not see into a coroutine's frame.
inline bool canBeWrapped(const llvm::Function &kernel) {
  return kernel.arg_size() == 1 && kernel.getArg(0)->hasByValAttr() &&
         !kernel.hasFnAttribute(llvm::Attribute::SanitizeAddress);
}

/// Replaces the kernel by a function of that form, which is not the plain one.
void wrapKernel(llvm::Function &kernel, on_device::KernelForm form, bool instrumented);

} // namespace tenure::compiler
