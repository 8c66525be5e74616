// How code for the mock reaches its work-item and its group (tenure/mock_code.h).
#pragma once

#include "tenure/mock_code.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace tenure::compiler {

inline constexpr llvm::StringLiteral itemVariable = "tenureSharedItem";
inline constexpr llvm::StringLiteral groupBarrierSymbol = "_ZN6tenure9on_device7barrierEv";
inline constexpr llvm::StringLiteral subGroupBarrierSymbol =
    "_ZN6tenure9on_device15subGroupBarrierEv";

/// The name of the function that `value` calls directly, or nothing.
inline llvm::StringRef calleeName(const llvm::Value *value) {
  const auto *call = llvm::dyn_cast<llvm::CallBase>(value);
  return call != nullptr && call->getCalledFunction() != nullptr
             ? call->getCalledFunction()->getName()
             : "";
}

inline bool isBarrier(llvm::StringRef function) {
  return function == groupBarrierSymbol || function == subGroupBarrierSymbol;
}

inline llvm::Value *fieldOf(llvm::IRBuilder<> &builder, llvm::Value *object, std::size_t offset) {
  return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), object, offset);
}

inline llvm::Value *pointerIn(llvm::IRBuilder<> &builder, llvm::Value *object, std::size_t offset) {
  return builder.CreateLoad(builder.getPtrTy(), fieldOf(builder, object, offset));
}

/// Call it before a split of the entry block, outside which an `alloca` is no plain variable.
inline void keepVariablesFirst(llvm::Function &function) {
  llvm::BasicBlock &entry = function.getEntryBlock();
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::drop_begin(entry)))
    if (const auto *variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
        variable != nullptr && variable->isStaticAlloca())
      instruction.moveBefore(entry.begin());
}

/// Emits what finds the running work-item's `MockGroup`.
inline llvm::Value *currentGroup(llvm::IRBuilder<> &builder) {
  llvm::GlobalVariable *item = builder.GetInsertBlock()->getModule()->getNamedGlobal(itemVariable);
  return pointerIn(builder,
                   builder.CreateLoad(builder.getPtrTy(), builder.CreateThreadLocalAddress(item)),
                   offsetof(on_device::MockItem, group));
}

/// Emits a call of the function that `group` has at `offset`.
inline llvm::CallInst *callMock(llvm::IRBuilder<> &builder, llvm::Value *group, std::size_t offset,
                                llvm::Type *result, llvm::ArrayRef<llvm::Value *> arguments) {
  const auto types =
      llvm::map_to_vector(arguments, [](const llvm::Value *each) { return each->getType(); });
  llvm::CallInst *call = builder.CreateCall(llvm::FunctionType::get(result, types, false),
                                            pointerIn(builder, group, offset), arguments);
  call->setDoesNotThrow();
  return call;
}

} // namespace tenure::compiler
