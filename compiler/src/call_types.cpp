#include "call_types.h"

#include <llvm/IR/IRBuilder.h>

namespace tenure::compiler {
namespace {

using namespace llvm;

bool haveOneShape(const Type *one, const Type *other) {
  if (one == other || one->getTypeID() != other->getTypeID() || one->getNumContainedTypes() == 0)
    return one == other;
  return (!one->isArrayTy() || one->getArrayNumElements() == other->getArrayNumElements()) &&
         !one->isVectorTy() && std::ranges::equal(one->subtypes(), other->subtypes(), haveOneShape);
}

Value *asType(IRBuilder<> &builder, Value *value, Type *type) {
  if (value->getType() == type)
    return value;
  Value *result = PoisonValue::get(type);
  const std::uint64_t count =
      type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
  for (unsigned i = 0; i < count; ++i)
    result = builder.CreateInsertValue(result,
                                       asType(builder, builder.CreateExtractValue(value, i),
                                              ExtractValueInst::getIndexedType(type, i)),
                                       i);
  return result;
}

void callWithOwnType(CallInst &call, Function &callee) {
  IRBuilder<> builder(&call);
  SmallVector<Value *> arguments;
  for (const llvm::Argument &parameter : callee.args())
    arguments.push_back(
        asType(builder, call.getArgOperand(parameter.getArgNo()), parameter.getType()));
  CallInst *direct = builder.CreateCall(&callee, arguments);
  direct->setAttributes(call.getAttributes());
  direct->setCallingConv(call.getCallingConv());
  call.replaceAllUsesWith(asType(builder, direct, call.getType()));
  call.eraseFromParent();
}

} // namespace

void unifyCallTypes(Module &module) {
  for (Function &callee : module)
    for (Use &use : make_early_inc_range(callee.uses()))
      if (auto *call = dyn_cast<CallInst>(use.getUser());
          call != nullptr && call->isCallee(&use) &&
          call->getFunctionType() != callee.getFunctionType() && !callee.isVarArg() &&
          haveOneShape(call->getFunctionType(), callee.getFunctionType()))
        callWithOwnType(*call, callee);
}

} // namespace tenure::compiler
