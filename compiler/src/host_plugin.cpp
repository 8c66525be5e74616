// A pass plugin for clang's host pass, which `tenure-c++` runs with full debug information. Before
// any optimisation it saves the module, for comparison with the device's. Then it reduces the debug
// information to what the user asked for.
#include "host_plugin.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>

#include <cstdlib>

namespace tenure::compiler {
namespace {

struct SaveHostModule : llvm::PassInfoMixin<SaveHostModule> {
  static llvm::PreservedAnalyses run(llvm::Module &module,
                                     llvm::ModuleAnalysisManager & /*analyses*/) {
    const char *path = std::getenv(hostModuleVariable);
    const char *level = std::getenv(debugLevelVariable);
    if (path == nullptr || level == nullptr)
      return llvm::PreservedAnalyses::all();
    if (llvm::StringRef(module.getModuleInlineAsm()).contains(syclSection))
      save(module, path);
    if (DebugLevel(*level) == DebugLevel::None)
      llvm::StripDebugInfo(module);
    else if (DebugLevel(*level) == DebugLevel::Lines)
      llvm::stripNonLineTableDebugInfo(module);
    return llvm::PreservedAnalyses::none();
  }

  static void save(llvm::Module &module, const char *path) {
    std::error_code error;
    llvm::raw_fd_ostream out(path, error);
    if (!error) {
      llvm::WriteBitcodeToFile(module, out);
      out.close();
      error = out.error();
      out.clear_error();
    }
    if (error)
      module.getContext().emitError(llvm::Twine("cannot write ") + path + ": " + error.message());
  }

  static bool isRequired() { return true; }
};

} // namespace
} // namespace tenure::compiler

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "tenure-host-plugin", "1", [](llvm::PassBuilder &builder) {
            builder.registerPipelineStartEPCallback(
                [](llvm::ModulePassManager &passes, llvm::OptimizationLevel) {
                  passes.addPass(tenure::compiler::SaveHostModule());
                });
          }};
}
