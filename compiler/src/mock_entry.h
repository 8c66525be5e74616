#pragma once

#include "tenure/mock_code.h"

#include <llvm/IR/Function.h>

namespace tenure::compiler {

/// Whether the kernel takes one closure by value, as all do that `<sycl/sycl.hpp>` makes.
inline bool canBeWrapped(const llvm::Function &kernel) {
  return kernel.arg_size() == 1 && kernel.getArg(0)->hasByValAttr();
}

/// Replaces the kernel by a function of that form, which is not the plain one.
void wrapKernel(llvm::Function &kernel, on_device::KernelForm form);

} // namespace tenure::compiler
