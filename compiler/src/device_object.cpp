#include "device_object.h"

#include "agreement.h"
#include "device_globals.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>

namespace tenure::compiler {
namespace {

/// Turns the annotation of `SYCL_EXTERNAL` into the mark that `isExternal` looks for, and takes
/// that mark from the functions that the user has called hot.
void markExternals(llvm::Module &module) {
  for (llvm::Function &function : module)
    function.removeFnAttr(llvm::Attribute::Hot);
  llvm::GlobalVariable *annotations = module.getNamedGlobal("llvm.global.annotations");
  if (annotations == nullptr)
    return;
  for (llvm::Value *operand : annotations->getInitializer()->operands()) {
    auto *annotation = llvm::cast<llvm::Constant>(operand);
    auto *function = llvm::dyn_cast<llvm::Function>(annotation->getOperand(0)->stripPointerCasts());
    if (llvm::StringRef text;
        function != nullptr &&
        llvm::getConstantStringInfo(annotation->getOperand(1)->stripPointerCasts(), text) &&
        text == "SYCL_EXTERNAL")
      function->addFnAttr(llvm::Attribute::Hot);
  }
  annotations->eraseFromParent();
}

} // namespace

void finishDeviceObject(llvm::Module &device, const llvm::Module &host, const Target &target,
                        bool forDebugger) {
  checkKernelsAgree(host, device, target);
  recordGlobals(host, device);
  markExternals(device);
  if (!forDebugger)
    llvm::stripNonLineTableDebugInfo(device);
}

} // namespace tenure::compiler
