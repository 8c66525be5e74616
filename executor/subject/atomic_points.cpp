// A clang pass plugin that puts a call to `tenureAtomicPoint(address)` before every atomic
// operation.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

namespace {

llvm::Value *addressOf(llvm::Instruction &instruction) {
  if (auto *update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction))
    return update->getPointerOperand();
  if (auto *exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction))
    return exchange->getPointerOperand();
  return instruction.isAtomic() ? llvm::getLoadStorePointerOperand(&instruction) : nullptr;
}

struct AtomicPoints : llvm::PassInfoMixin<AtomicPoints> {
  static bool isRequired() { return true; }

  static llvm::PreservedAnalyses run(llvm::Module &module,
                                     llvm::ModuleAnalysisManager & /*analyses*/) {
    llvm::IRBuilder<> builder(module.getContext());
    const llvm::FunctionCallee point =
        module.getOrInsertFunction("tenureAtomicPoint", builder.getVoidTy(), builder.getPtrTy());
    for (llvm::Function &function : module)
      for (llvm::Instruction &instruction : llvm::instructions(function))
        if (llvm::Value *address = addressOf(instruction)) {
          builder.SetInsertPoint(&instruction);
          builder.CreateCall(point, address)->setDoesNotThrow();
        }
    return llvm::PreservedAnalyses::none();
  }
};

} // namespace

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "tenure-atomic-points", "1", [](llvm::PassBuilder &builder) {
            // Before any optimisation, which could otherwise move memory accesses across the point.
            builder.registerPipelineStartEPCallback(
                [](llvm::ModulePassManager &passes, llvm::OptimizationLevel) {
                  passes.addPass(AtomicPoints());
                });
          }};
}
