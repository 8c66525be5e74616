#include "device_object.h"

#include "agreement.h"
#include "command_line.h"
#include "device_globals.h"
#include "lowering.h"
#include "source_error.h"
#include "toolchain/tools.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/Regex.h>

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

/// Whether the attribute at `line` and `column` of `file` has the number `value` for its argument.
bool hasArgument(llvm::StringRef file, llvm::StringRef line, llvm::StringRef column,
                 unsigned value) {
  const std::string source = toolchain::contents(file.str());
  std::string_view rest = source;
  for (unsigned left = parseNumber<unsigned>(line).value_or(0); left > 1; --left)
    takeUntil(rest, '\n');
  const llvm::StringRef text = takeUntil(rest, '\n');
  return llvm::Regex(concat("^[a-z_:]*reqd_sub_group_size *\\( *", value, " *\\)"))
      .match(text.substr(parseNumber<unsigned>(column).value_or(1) - 1));
}

} // namespace

std::string finishDeviceObject(std::string_view bitcode, const llvm::Module &host,
                               const Target &target, bool forDebugger) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> device = readModule(bitcode, context);
  checkKernelsAgree(host, *device, target);
  recordGlobals(host, *device);
  markExternals(*device);
  if (!forDebugger)
    llvm::stripNonLineTableDebugInfo(*device);
  return writeModule(*device);
}

void refuseDroppedAttributes(std::string_view log, const Target &target) {
  const llvm::Regex warning(
      "^(.*):([0-9]+):([0-9]+): warning: unknown attribute '([a-z_]+::)?([a-z_]+)' ignored");
  while (!log.empty()) {
    llvm::SmallVector<llvm::StringRef> parts;
    if (!warning.match(takeUntil(log, '\n'), &parts))
      continue;
    const llvm::StringRef name = parts[5];
    const bool binding = name.starts_with("reqd_") || name.ends_with("_group_size") ||
                         (parts[4] == "sycl::" && !name.ends_with("_hint"));
    const bool subGroup = name == "reqd_sub_group_size";
    if (!binding || (subGroup && hasArgument(parts[1], parts[2], parts[3], target.subGroupSize())))
      continue;
    throw SourceError(concat(parts[1].str(), ":", parts[2].str(), ":", parts[3].str()),
                      "tenure cannot honour the kernel attribute ", parts[4].str(), name.str(),
                      subGroup ? concat(": for ", nameOf(target), " it takes only the number ",
                                        target.subGroupSize())
                               : "");
  }
}

} // namespace tenure::compiler
