#include "mock_lowering.h"

#include "agreement.h"
#include "base/text.h"
#include "device_object.h"
#include "flatten.h"
#include "kernel_checks.h"
#include "mock_calls.h"
#include "mock_entry.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace tenure::compiler {
namespace {

using namespace llvm;
using on_device::KernelForm;
using on_device::MockGroup;

/// Only the mock knows which group is running, so it keeps their variables.
void askForVariables(Module &module) {
  for (GlobalVariable &variable : module.globals()) {
    if (!variable.getName().starts_with("tenureGroupVariable"))
      continue;
    const std::uint64_t size = module.getDataLayout().getTypeAllocSize(variable.getValueType());
    const std::uint64_t alignment = variable.getAlign().valueOrOne().value();
    variable.setThreadLocal(false);
    variable.replaceInitializer(ConstantInt::getFalse(module.getContext()));
    for (User *user : to_vector(variable.users())) {
      keepVariablesFirst(*cast<Instruction>(user)->getFunction());
      IRBuilder<> builder(cast<Instruction>(user));
      Value *group = currentGroup(builder);
      builder.SetInsertPoint(SplitBlockAndInsertIfThen(
          builder.CreateICmpNE(pointerIn(builder, group, offsetof(MockGroup, latestKey)),
                               &variable),
          builder.GetInsertPoint(), /*Unreachable=*/false));
      callMock(builder, group, offsetof(MockGroup, variable), builder.getVoidTy(),
               {group, &variable, builder.getInt64(size), builder.getInt64(alignment)});
      builder.SetInsertPoint(cast<Instruction>(user));
      user->replaceAllUsesWith(pointerIn(builder, group, offsetof(MockGroup, latestVariable)));
      cast<Instruction>(user)->eraseFromParent();
    }
  }
}

/// The address that `instruction` reads in a way that a loop could wait on, or null.
Value *polledBy(Instruction &instruction) {
  if (auto *load = dyn_cast<LoadInst>(&instruction); load != nullptr && !load->isSimple())
    return load->getPointerOperand();
  if (auto *update = dyn_cast<AtomicRMWInst>(&instruction))
    return update->getPointerOperand();
  auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
  return exchange != nullptr ? exchange->getPointerOperand() : nullptr;
}

/// Returns the functions that poll.
FunctionSet addPolls(Module &module) {
  FunctionSet polling;
  for (Function &function : module)
    for (Instruction &read : make_early_inc_range(instructions(function))) {
      Value *address = polledBy(read);
      if (address == nullptr || isa<AllocaInst>(address->stripInBoundsOffsets()) ||
          function.getName() == "tenureAssertFailed")
        continue;
      IRBuilder<> builder(read.getNextNode());
      builder.SetCurrentDebugLocation(read.getDebugLoc());
      Value *value = isa<AtomicCmpXchgInst>(read) ? builder.CreateExtractValue(&read, 0) : &read;
      if (!value->getType()->isSingleValueType() || value->getType()->isVectorTy())
        continue;
      const auto bits =
          static_cast<unsigned>(module.getDataLayout().getTypeSizeInBits(value->getType()));
      value = builder.CreateZExtOrTrunc(
          builder.CreateBitOrPointerCast(value, builder.getIntNTy(bits)), builder.getInt64Ty());
      constexpr std::uint64_t goldenRatio = 0x9E37'79B9'7F4A'7C15;
      Value *group = currentGroup(builder);
      callMock(builder, group, offsetof(MockGroup, poll), builder.getVoidTy(),
               {group, builder.CreateXor(builder.CreateMul(value, builder.getInt64(goldenRatio)),
                                         builder.CreatePtrToInt(address, builder.getInt64Ty()))});
      polling.insert(&function);
    }
  return polling;
}

/// In the loops over a range that are in `functions`, or in all if that is null.
void askForIndices(Module &module, const FunctionSet *functions) {
  for (const char *name :
       {"_ZN6tenure9on_device10firstIndexEv", "_ZN6tenure9on_device9nextIndexEm"})
    if (Function *marker = module.getFunction(name))
      for (User *user : to_vector(marker->users())) {
        auto *call = cast<Instruction>(user);
        if (functions != nullptr && !functions->contains(call->getFunction()))
          continue;
        IRBuilder<> builder(call);
        Value *group = currentGroup(builder);
        call->replaceAllUsesWith(
            callMock(builder, group, offsetof(MockGroup, nextIndex), call->getType(), group));
        call->eraseFromParent();
      }
}

FunctionSet usersOfTheItem(Module &module) {
  return withCallers(functionsUsing(module.getNamedGlobal(itemVariable)));
}

FunctionSet functionsThat(Module &module, function_ref<bool(const Function &)> holds) {
  FunctionSet found;
  for (Function &function : module)
    if (holds(function))
      found.insert(&function);
  return found;
}

/// Those that never wait, and call nothing that asks for the work-item.
FunctionSet kernelsThatRunRows(Module &module, const FunctionSet &polling) {
  FunctionSet needItem = usersOfTheItem(module);
  needItem.insert_range(withCallers(functionsWithMarks(module)));
  // A table, such as a vtable, may lead any kernel to one of them.
  if (any_of(needItem,
             [](const Function *each) { return any_of(each->users(), IsaPred<Constant>); }))
    return {};
  FunctionSet found = functionsThat(module, isKernel);
  found.remove_if([&](Function *kernel) {
    return polling.contains(kernel) || !canBeWrapped(*kernel) || !hasOnlyPlainAccesses(*kernel) ||
           any_of(instructions(*kernel),
                  [&](Instruction &each) { return usesAny(each, needItem); });
  });
  return found;
}

Constant *constantIn(Module &module, Constant *value) {
  return new GlobalVariable(module, value->getType(), /*isConstant=*/true,
                            GlobalValue::PrivateLinkage, value);
}

Constant *descriptionOf(Function &kernel, KernelForm form, bool instrumented, bool imports,
                        unsigned subGroupSize) {
  Module &module = *kernel.getParent();
  IRBuilder<> builder(module.getContext());
  std::vector<std::uint32_t> pointers;
  for (std::string_view list = kernel.getFnAttribute(pointersAttribute).getValueAsString();
       !list.empty();)
    pointers.push_back(parseNumber<std::uint32_t>(takeUntil(list, ',')).value_or(0));
  return ConstantStruct::getAnon(
      {constantIn(module,
                  ConstantDataArray::getString(module.getContext(), describeKernel(kernel))),
       kernel.hasFnAttribute(pointersAttribute)
           ? constantIn(module, ConstantDataArray::get(module.getContext(), pointers))
           : ConstantPointerNull::get(builder.getPtrTy()),
       builder.getInt32(static_cast<std::uint32_t>(pointers.size())),
       builder.getInt32(subGroupSize), builder.getInt8(static_cast<std::uint8_t>(form)),
       builder.getInt8(instrumented ? 1 : 0), builder.getInt8(imports ? 1 : 0)});
}

} // namespace

void lowerForTheMock(Module &module, bool instruments) {
  if (module.getNamedGlobal(itemVariable) == nullptr)
    return;
  const bool hasOldLanes =
      module.getFunction("_ZN6tenure9on_device16fullSubGroupSizeEv") != nullptr;
  const bool forDebugger =
      !instruments && any_of(module, [](const Function &each) { return each.hasOptNone(); });
  const FunctionSet importing = withCallers(functionsThat(
      module, [](const Function &each) { return each.isDeclaration() && isExternal(each); }));

  if (instruments)
    markAccesses(module);
  askForVariables(module);
  FunctionSet polling = withCallers(addPolls(module));
  polling.insert_range(importing);
  askForIndices(module, instruments ? nullptr : &polling);
  if (instruments) {
    flatten(module, usersOfTheItem(module), /*smallOnesToo=*/true, dropPrivateMarks);
    ModuleAnalysisManager analyses;
    GlobalDCEPass().run(module, analyses);
  } else if (!forDebugger) {
    flatten(module, usersOfTheItem(module), /*smallOnesToo=*/false,
            [](Function &) { return false; });
  }

  const FunctionSet runningRows = forDebugger ? FunctionSet() : kernelsThatRunRows(module, polling);
  if (instruments)
    callChecker(module, runningRows);

  for (Function *kernel : functionsThat(module, isKernel)) {
    KernelForm form = runningRows.contains(kernel) ? KernelForm::Row : KernelForm::Item;
    if (forDebugger || !canBeWrapped(*kernel))
      form = KernelForm::Plain;
    const auto required =
        static_cast<unsigned>(kernel->getFnAttributeAsParsedInteger("tenure-sub-group-size"));
    Constant *description = descriptionOf(*kernel, form, instruments, importing.contains(kernel),
                                          hasOldLanes ? MockGroup::lanes : required);
    module.insertGlobalVariable(new GlobalVariable(
        description->getType(), /*isConstant=*/true, GlobalValue::ExternalLinkage, description,
        StringRef(on_device::descriptionPrefix) + kernel->getName()));
    if (form != KernelForm::Plain)
      wrapKernel(*kernel, form, instruments);
  }
}

} // namespace tenure::compiler
