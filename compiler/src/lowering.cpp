#include "lowering.h"

#include "base/text.h"
#include "binary/reading.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace tenure::compiler {
namespace {

using namespace llvm;

std::vector<CallBase *> callsOf(Function &function) {
  std::vector<CallBase *> calls;
  for (User *user : function.users())
    if (auto *call = dyn_cast<CallBase>(user);
        call != nullptr && call->getCalledFunction() == &function)
      calls.push_back(call);
  return calls;
}

/// The name that OpenCL has for a function of <math.h>, or nothing.
StringRef mathName(const Function &function) {
  StringRef name = function.getName();
  if (function.arg_empty() ||
      (function.getArg(0)->getType()->isFloatTy() && !name.consume_back("f")))
    return {};
  if (name == "scalbn")
    return "ldexp";
  return isMathFunction(name) ? name : StringRef();
}

std::string openClSymbol(const Function &function) {
  const StringRef name = mathName(function);
  std::string symbol = concat("_Z", name.size(), std::string_view(name));
  for (const Type *type : function.getFunctionType()->params()) {
    if (type->isFloatingPointTy())
      symbol += type->isFloatTy() ? "f" : "d";
    else
      symbol += type->isPointerTy() ? "Pi" : "i";
  }
  return symbol;
}

/// LLVM's libclc. Only the functions that are used are read.
void linkMathLibrary(Module &module, const Target &target) {
  const std::string path = concat(
      TENURE_LIBCLC, target.family() == Family::Nvidia ? "/nvptx64--.bc" : "/amdgcn-amd-amdhsa.bc");
  auto file = MemoryBuffer::getFile(path);
  if (!file)
    fail(Errc::ToolNotFound, "math functions for ", target.name(), " need libclc-22: cannot read ",
         path);
  std::unique_ptr<Module> library =
      binary::unwrap(getOwningLazyBitcodeModule(std::move(*file), module.getContext()));
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  for (Function &function : *library) {
    function.removeFnAttr("target-cpu");
    function.removeFnAttr("target-features");
  }
  linkInto(module, std::move(library), Linker::LinkOnlyNeeded);
}

/// liboffload gives AMD's kernels nowhere to print to, and SPIR-V takes only constant formats.
void dropPrintf(Module &module, const Target &target) {
  Function *print = module.getFunction("printf");
  if (print == nullptr)
    return;
  errs() << "tenure-c++: warning: printf in a kernel prints nothing on " << target.name() << "\n";
  for (CallBase *call : callsOf(*print)) {
    call->replaceAllUsesWith(Constant::getNullValue(call->getType()));
    call->eraseFromParent();
  }
}

/// Puts a return after `call`, in place of the `unreachable` that follows one that never returns.
void returnAfter(CallBase &call) {
  call.removeFnAttr(Attribute::NoReturn);
  BasicBlock *block = call.getParent();
  while (&block->back() != &call)
    block->back().eraseFromParent();
  IRBuilder<>(block).CreateRetVoid();
}

/// Only a kernel's own return ends a work-item, so every function on the way to `failed` is
/// inlined.
void returnFromFailedAsserts(Function &failed) {
  SetVector<Function *> callers;
  callers.insert(&failed);
  for (std::size_t next = 0; next < callers.size(); ++next)
    for (CallBase *call : callsOf(*callers[next]))
      callers.insert(call->getFunction());
  // With no recursion, which SYCL forbids, no chain of calls is longer than this.
  for (std::size_t depth = 0; depth < callers.size(); ++depth)
    for (Function *callee : drop_begin(callers))
      for (CallBase *call : callsOf(*callee))
        if (InlineFunctionInfo info; call->getFunction()->hasKernelCallingConv())
          std::ignore = InlineFunction(*call, info);
  for (CallBase *call : callsOf(failed))
    if (call->getFunction()->hasKernelCallingConv())
      returnAfter(*call);
  failed.removeFnAttr(Attribute::NoReturn);
  for (BasicBlock &block : failed)
    if (isa<UnreachableInst>(block.getTerminator()))
      if (auto *abandon = dyn_cast_or_null<CallBase>(block.getTerminator()->getPrevNode())) {
        returnAfter(*abandon);
        abandon->eraseFromParent();
      }
}

/// SPIR-V's number for the scope of an atomic instruction.
unsigned scopeOf(const AtomicCmpXchgInst &exchange) {
  return StringSwitch<unsigned>(
             exchange.getContext().getSyncScopeName(exchange.getSyncScopeID()).value_or(""))
      .Case("device", 1)
      .Case("workgroup", 2)
      .Case("subgroup", 3)
      .Case("singlethread", 4)
      .Default(0);
}

/// LLVM 22 writes invalid SPIR-V for a loop that carries the pair which `cmpxchg` gives. The
/// built-in function gives only the old value.
void callCompareExchange(AtomicCmpXchgInst &exchange) {
  constexpr unsigned sequentialOnAllMemory = 0x310;
  IRBuilder<> builder(&exchange);
  Type *type = exchange.getCompareOperand()->getType();
  const char *letter = type->isIntegerTy(64) ? "l" : "i";
  Value *order = builder.getInt32(
      exchange.getMergedOrdering() == AtomicOrdering::Monotonic ? 0 : sequentialOnAllMemory);
  const std::array<Value *, 6> arguments{
      exchange.getPointerOperand(), builder.getInt32(scopeOf(exchange)), order, builder.getInt32(0),
      exchange.getNewValOperand(),  exchange.getCompareOperand()};
  FunctionCallee builtIn = exchange.getModule()->getOrInsertFunction(
      concat("_Z29__spirv_AtomicCompareExchangePU3AS", exchange.getPointerAddressSpace(), letter,
             "iii", letter, letter),
      type, arguments[0]->getType(), order->getType(), order->getType(), order->getType(), type,
      type);
  cast<Function>(builtIn.getCallee())->setCallingConv(CallingConv::SPIR_FUNC);
  CallInst *old = builder.CreateCall(builtIn, arguments);
  old->setCallingConv(CallingConv::SPIR_FUNC);
  Value *pair = builder.CreateInsertValue(PoisonValue::get(exchange.getType()), old, 0);
  exchange.replaceAllUsesWith(
      builder.CreateInsertValue(pair, builder.CreateICmpEQ(old, exchange.getCompareOperand()), 1));
  exchange.eraseFromParent();
}

} // namespace

bool isMathFunction(StringRef name) {
  static constexpr auto names = std::to_array<StringRef>(
      {"acos",  "acosh",    "asin",  "asinh",     "atan",  "atan2",     "atanh", "cbrt",
       "ceil",  "copysign", "cos",   "cosh",      "erf",   "erfc",      "exp",   "exp10",
       "exp2",  "expm1",    "fabs",  "fdim",      "floor", "fma",       "fmax",  "fmin",
       "fmod",  "frexp",    "hypot", "ilogb",     "ldexp", "lgamma",    "log",   "log10",
       "log1p", "log2",     "logb",  "nextafter", "pow",   "remainder", "rint",  "round",
       "sin",   "sinh",     "sqrt",  "tan",       "tanh",  "tgamma",    "trunc"});
  return is_contained(names, name);
}

void lowerKernelsForSpirV(Module &module, const Target &target) {
  Metadata *size = ConstantAsMetadata::get(
      ConstantInt::get(Type::getInt32Ty(module.getContext()), target.subGroupSize()));
  for (Function &function : module)
    if (function.hasKernelCallingConv())
      function.setMetadata("intel_reqd_sub_group_size", MDNode::get(module.getContext(), size));
  if (Function *failed = module.getFunction("tenureAssertFailed"))
    returnFromFailedAsserts(*failed);
  for (Function &function : module)
    for (Instruction &instruction : make_early_inc_range(instructions(function)))
      if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
          exchange != nullptr && exchange->getCompareOperand()->getType()->isIntegerTy() &&
          exchange->getCompareOperand()->getType()->getIntegerBitWidth() >= 32)
        callCompareExchange(*exchange);
}

void lowerKernelsForNvidia(Module &module) {
  constexpr Align most = Align::Constant<16>();
  for (Function &kernel : module) {
    if (!kernel.hasKernelCallingConv() || kernel.isDeclaration())
      continue;
    for (llvm::Argument &given : kernel.args()) {
      if (!given.hasByValAttr() || given.getParamAlign().valueOrOne() <= most)
        continue;
      const Align wanted = given.getParamAlign().valueOrOne();
      IRBuilder<> builder(&kernel.getEntryBlock().front());
      const std::uint64_t size = module.getDataLayout().getTypeAllocSize(given.getParamByValType());
      AllocaInst *copy = builder.CreateAlloca(given.getParamByValType());
      copy->setAlignment(wanted);
      given.replaceAllUsesWith(copy);
      builder.CreateMemCpy(copy, wanted, &given, most, size);
      // The type too could ask for more.
      given.addAttrs(AttrBuilder(module.getContext())
                         .addByValAttr(ArrayType::get(builder.getInt8Ty(), size))
                         .addAlignmentAttr(most));
    }
  }
}

void lowerLocalMemory(Module &module, const Target &target) {
  Function *marker = module.getFunction("tenureLocalMemory");
  if (marker == nullptr)
    return;
  for (bool again = true; std::exchange(again, false);)
    for (CallBase *call : callsOf(*marker))
      if (Function &holder = *call->getFunction(); holder.hasFnAttribute(Attribute::AlwaysInline))
        for (CallBase *outer : callsOf(holder)) {
          InlineFunctionInfo info;
          again = InlineFunction(*outer, info).isSuccess() || again;
        }
  const bool mock = target.family() == Family::X86;
  for (CallBase *call : callsOf(*marker)) {
    const auto number = [&](unsigned index) {
      return cast<ConstantInt>(call->getArgOperand(index))->getZExtValue();
    };
    Type *type = ArrayType::get(Type::getInt8Ty(module.getContext()), number(0));
    auto *variable = new GlobalVariable(
        module, type, /*isConstant=*/false, GlobalValue::InternalLinkage, UndefValue::get(type),
        "tenureGroupVariable", nullptr,
        mock ? GlobalValue::GeneralDynamicTLSModel : GlobalValue::NotThreadLocal, mock ? 0 : 3);
    variable->setAlignment(Align(std::max<std::uint64_t>(number(1), 16)));
    IRBuilder<> builder(call);
    call->replaceAllUsesWith(mock ? builder.CreateThreadLocalAddress(variable)
                                  : builder.CreateAddrSpaceCast(variable, call->getType()));
    call->eraseFromParent();
  }
}

bool isBuiltIn(const Function &function) {
  const StringRef name = function.getName();
  return function.isIntrinsic() || !mathName(function).empty() || name == "printf" ||
         name == "vprintf" || name.contains("__spirv_") || name.starts_with("__ubsan_") ||
         name.starts_with("__asan_");
}

void lowerBuiltIns(Module &module, const Target &target) {
  if (target.family() == Family::X86)
    return;
  if (target.family() != Family::Nvidia)
    dropPrintf(module, target);
  bool any = false;
  for (Function &function : make_early_inc_range(module))
    if (function.isDeclaration() && !mathName(function).empty()) {
      const std::string symbol = openClSymbol(function);
      any = true;
      if (Function *twin = module.getFunction(symbol)) {
        function.replaceAllUsesWith(twin);
        function.eraseFromParent();
      } else {
        function.setName(symbol);
      }
    }
  if (any && target.family() != Family::SpirV) // SPIR-V's code generator knows them by name.
    linkMathLibrary(module, target);
}

void defineAsTrap(Function &function) {
  IRBuilder<> builder(BasicBlock::Create(function.getContext(), "", &function));
  builder.CreateIntrinsic(Intrinsic::trap, {});
  builder.CreateUnreachable();
}

std::unique_ptr<Module> readModule(std::string_view bitcode, LLVMContext &context) {
  return binary::unwrap(parseBitcodeFile({bitcode, "device code"}, context));
}

std::string writeModule(const Module &module) {
  std::string bitcode;
  raw_string_ostream out(bitcode);
  WriteBitcodeToFile(module, out);
  return bitcode;
}

void linkInto(Module &module, std::unique_ptr<Module> other, unsigned flags) {
  std::string errors;
  module.getContext().setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo *info, void *text) {
        raw_string_ostream out(*static_cast<std::string *>(text));
        DiagnosticPrinterRawOStream printer(out);
        if (info->getSeverity() == DS_Error)
          info->print(printer);
      },
      &errors);
  const bool failed = Linker::linkModules(module, std::move(other), flags);
  module.getContext().setDiagnosticHandlerCallBack(nullptr);
  if (failed)
    fail(Errc::LinkFailure, "cannot link the device code: ", errors);
}

} // namespace tenure::compiler
