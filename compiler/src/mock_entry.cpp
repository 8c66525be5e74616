#include "mock_entry.h"

#include "mock_calls.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace tenure::compiler {
namespace {

using namespace llvm;
using on_device::MockGroup;
using on_device::MockItem;

/// Has the code of `entry` itself use `item`, and not the thread-local variable.
void passItem(Function &entry, Value *item) {
  for (User *address : to_vector(entry.getParent()->getNamedGlobal(itemVariable)->users()))
    if (auto *instruction = dyn_cast<Instruction>(address);
        instruction != nullptr && instruction->getFunction() == &entry) {
      for (User *load : to_vector(address->users())) {
        load->replaceAllUsesWith(item);
        cast<LoadInst>(load)->eraseFromParent();
      }
      instruction->eraseFromParent();
    }
}

/// Puts a loop along axis 0 around `call`. Returns the work-item of each turn.
Value *loopOverRow(CallInst &call, bool instrumented) {
  Function &entry = *call.getFunction();
  BasicBlock *before = call.getParent();
  BasicBlock *loop = before->splitBasicBlock(&call);
  BasicBlock *after = loop->splitBasicBlock(call.getNextNode());
  IRBuilder<> builder(before->getTerminator());
  AllocaInst *item =
      builder.CreateAlloca(ArrayType::get(builder.getInt64Ty(), sizeof(MockItem) / 8));
  builder.CreateMemCpy(item, Align(8), entry.getArg(1), Align(8), sizeof(MockItem));
  builder.CreateStore(entry.getArg(2), fieldOf(builder, item, offsetof(MockItem, group)));
  Value *size = builder.CreateLoad(builder.getInt32Ty(),
                                   fieldOf(builder, entry.getArg(2), offsetof(MockGroup, size)));

  builder.SetInsertPoint(&call);
  PHINode *x = builder.CreatePHI(builder.getInt32Ty(), 2);
  builder.CreateStore(x, fieldOf(builder, item, offsetof(MockItem, id)));
  loop->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(loop);
  if (instrumented) {
    Value *number = fieldOf(builder, entry.getArg(2), offsetof(MockGroup, item));
    builder.CreateStore(
        builder.CreateAdd(builder.CreateLoad(builder.getInt64Ty(), number), builder.getInt64(1)),
        number);
  }
  Value *next = builder.CreateAdd(x, builder.getInt32(1), "", /*HasNUW=*/true, /*HasNSW=*/true);
  builder.CreateCondBr(builder.CreateICmpULT(next, size), loop, after);
  x->addIncoming(builder.getInt32(0), before);
  x->addIncoming(next, loop);
  // The checker reads the group too.
  for (llvm::Argument &argument : drop_end(entry.args(), instrumented ? 1 : 0))
    argument.addAttr(Attribute::NoAlias);
  return item;
}

/// Makes each barrier in `entry` itself a point at which a coroutine suspends.
void suspendAtBarriers(Function &entry) {
  SmallVector<Instruction *> barriers, returns;
  for (Instruction &instruction : instructions(entry))
    if (isBarrier(calleeName(&instruction)) || isa<ReturnInst>(instruction))
      (isa<ReturnInst>(instruction) ? returns : barriers).push_back(&instruction);
  if (barriers.empty())
    return;
  entry.setPresplitCoroutine();
  LLVMContext &context = entry.getContext();
  keepVariablesFirst(entry);
  IRBuilder<> builder(&*entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value *const null = ConstantPointerNull::get(builder.getPtrTy()), *const none =
                                                                        ConstantTokenNone::get(
                                                                            context);
  Value *const item = entry.getArg(1), *const group = entry.getArg(2);
  Value *id = builder.CreateIntrinsic(Intrinsic::coro_id, {builder.getInt32(0), null, null, null});
  Value *const size = builder.CreateIntrinsic(Intrinsic::coro_size, {builder.getInt64Ty()}, {});
  Value *const alignment =
      builder.CreateIntrinsic(Intrinsic::coro_align, {builder.getInt64Ty()}, {});
  // The first work-item's call gives all of them their frames.
  const BasicBlock::iterator body = builder.GetInsertPoint();
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(
      builder.CreateIsNull(pointerIn(builder, item, offsetof(MockItem, frame))), body,
      /*Unreachable=*/false));
  callMock(builder, group, offsetof(MockGroup, makeFrames), builder.getVoidTy(),
           {group, size, alignment});
  builder.SetInsertPoint(body);
  Value *memory = pointerIn(builder, item, offsetof(MockItem, frame));
  Value *handle = builder.CreateIntrinsic(Intrinsic::coro_begin, {id, memory});
  // The optimiser drops a frame whose handle goes nowhere.
  builder.CreateStore(handle, fieldOf(builder, item, offsetof(MockItem, frame)),
                      /*isVolatile=*/true);

  BasicBlock *const leave = BasicBlock::Create(context, "", &entry), *const destroyed =
                                                                         BasicBlock::Create(
                                                                             context, "", &entry);
  builder.SetInsertPoint(leave);
  builder.CreateIntrinsic(Intrinsic::coro_end, {handle, builder.getFalse(), none});
  builder.CreateRetVoid();
  IRBuilder<>(destroyed).CreateUnreachable(); // The mock owns the frame.
  for (Instruction *end : returns) {
    IRBuilder<>(end).CreateBr(leave);
    end->eraseFromParent();
  }
  for (Instruction *barrier : barriers) {
    BasicBlock *before = barrier->getParent();
    BasicBlock *after = before->splitBasicBlock(barrier->getNextNode());
    before->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(before);
    builder.SetCurrentDebugLocation(barrier->getDebugLoc());
    builder.CreateStore(builder.getInt32(calleeName(barrier) == groupBarrierSymbol
                                             ? on_device::AtGroupBarrier
                                             : on_device::AtSubGroupBarrier),
                        fieldOf(builder, item, offsetof(MockItem, state)));
    SwitchInst *resumed = builder.CreateSwitch(
        builder.CreateIntrinsic(Intrinsic::coro_suspend, {none, builder.getFalse()}), leave);
    resumed->addCase(builder.getInt8(0), after);
    resumed->addCase(builder.getInt8(1), destroyed);
    barrier->eraseFromParent();
  }
}

} // namespace

void wrapKernel(Function &kernel, on_device::KernelForm form, bool instrumented) {
  LLVMContext &context = kernel.getContext();
  IRBuilder<> builder(context);
  Type *pointer = builder.getPtrTy();
  Function *entry =
      Function::Create(FunctionType::get(builder.getVoidTy(), {pointer, pointer, pointer}, false),
                       GlobalValue::ExternalLinkage, "", kernel.getParent());
  entry->takeName(&kernel);
  entry->addFnAttrs(AttrBuilder(context, kernel.getAttributes().getFnAttrs()));
  kernel.setCallingConv(CallingConv::C);
  builder.SetInsertPoint(BasicBlock::Create(context, "", entry));
  if (DISubprogram *source = kernel.getSubprogram()) {
    entry->setSubprogram(MDNode::replaceWithDistinct(source->clone()));
    entry->getSubprogram()->replaceRetainedNodes({});
    builder.SetCurrentDebugLocation(
        DILocation::get(context, source->getLine(), 0, entry->getSubprogram()));
  }
  CallInst *call = builder.CreateCall(&kernel, entry->getArg(0));
  call->addParamAttr(0, kernel.getParamAttribute(0, Attribute::ByVal));
  builder.CreateRetVoid();
  Value *item =
      form == on_device::KernelForm::Row ? loopOverRow(*call, instrumented) : entry->getArg(1);
  InlineFunctionInfo info;
  std::ignore = InlineFunction(*call, info);
  kernel.eraseFromParent();
  passItem(*entry, item);
  suspendAtBarriers(*entry);
}

} // namespace tenure::compiler
