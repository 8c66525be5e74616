#include "kernel_checks.h"

#include "device_globals.h"
#include "mock_calls.h"
#include "tenure/device_code.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace tenure::compiler {
namespace {

using namespace llvm;
using on_device::AccessSite;
using SiteKind = AccessSite::Kind;
using Needs = AccessSite::Needs;

/// It takes an address, a size and the first eight bytes of an `AccessSite`, and returns the
/// address.
constexpr StringLiteral accessMark = "tenureMarkAccess";

struct Marker {
  explicit Marker(Instruction &at) : builder(&at) {
    if (isa<LoadInst, StoreInst>(at))
      alignment = getLoadStoreAlignment(&at);
  }

  Value *mark(SiteKind kind, Value *address, Value *size, Needs needs = Needs::None,
              AtomicOrdering order = AtomicOrdering::NotAtomic) {
    const AccessSite site{kind,
                          needs,
                          isAcquireOrStronger(order),
                          isReleaseOrStronger(order),
                          static_cast<std::uint32_t>(alignment.value()),
                          {},
                          {}};
    std::uint64_t fields = 0;
    std::memcpy(&fields, &site, sizeof fields);
    const FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
        accessMark, builder.getPtrTy(), builder.getPtrTy(), builder.getInt64Ty(),
        builder.getInt64Ty());
    return builder.CreateCall(
        callee, {address != nullptr ? address : ConstantPointerNull::get(builder.getPtrTy()),
                 builder.CreateZExt(size, builder.getInt64Ty()), builder.getInt64(fields)});
  }

  /// For an operand that is the address of a `type`.
  void mark(SiteKind kind, Use &address, Type *type, Needs needs = Needs::None,
            AtomicOrdering order = AtomicOrdering::NotAtomic) {
    if (!isa<AllocaInst>(address.get()))
      address.set(mark(kind, address, sizeOf(type), needs, order));
  }

  Value *sizeOf(Type *type) {
    return builder.getInt64(builder.GetInsertBlock()->getDataLayout().getTypeStoreSize(type));
  }

  IRBuilder<> builder;
  Align alignment;
};

/// A load with no type of the language is of a whole small struct, or of the word of a bit-field.
Needs needsOf(LoadInst &load) {
  using namespace PatternMatch;
  if (load.hasMetadata(LLVMContext::MD_tbaa))
    return Needs::All;
  const bool setsBitField = load.hasOneUse() && load.user_back()->hasOneUse() &&
                            match(load.user_back()->user_back(),
                                  m_Or(m_And(m_Specific(&load), m_ConstantInt()), m_Value()));
  return setsBitField ? Needs::None : Needs::Some;
}

void markCopy(Marker &marker, MemTransferInst &copy) {
  constexpr unsigned mostMembers = 32, operandsOfMember = 3;
  const MDNode *members = copy.getMetadata(LLVMContext::MD_tbaa_struct);
  if (members != nullptr && members->getNumOperands() > mostMembers * operandsOfMember)
    members = nullptr;
  Value *source = copy.getRawSource();
  copy.setSource(marker.mark(SiteKind::Read, source, copy.getLength(),
                             members != nullptr ? Needs::None : Needs::Some));
  for (unsigned i = 0; members != nullptr && i < members->getNumOperands(); i += operandsOfMember) {
    const auto number = [&](unsigned index) {
      return mdconst::extract<ConstantInt>(members->getOperand(i + index));
    };
    marker.mark(SiteKind::Member, marker.builder.CreatePtrAdd(source, number(0)), number(1),
                Needs::Some);
  }
}

void markCall(Marker &marker, CallBase &call) {
  if (auto *copy = dyn_cast<MemTransferInst>(&call))
    markCopy(marker, *copy);
  if (auto *block = dyn_cast<MemIntrinsic>(&call))
    block->setDest(marker.mark(SiteKind::Write, block->getRawDest(), block->getLength()));
  for (unsigned i = 0; i < call.arg_size(); ++i)
    if (call.isByValArgument(i))
      marker.mark(SiteKind::Read, call.getArgOperandUse(i), call.getParamByValType(i), Needs::Some);
  if (calleeName(&call) == "frexp" || calleeName(&call) == "frexpf")
    marker.mark(SiteKind::Write, call.getArgOperandUse(1), marker.builder.getInt32Ty());
}

void markInstruction(Instruction &instruction) {
  using enum SiteKind;
  Marker marker(instruction);
  IRBuilder<> &builder = marker.builder;
  if (auto *load = dyn_cast<LoadInst>(&instruction)) {
    marker.mark(load->isAtomic() ? AtomicRead : Read, load->getOperandUse(0), load->getType(),
                needsOf(*load), load->getOrdering());
  } else if (auto *store = dyn_cast<StoreInst>(&instruction)) {
    marker.mark(store->isAtomic() ? AtomicWrite : Write, store->getOperandUse(1),
                store->getValueOperand()->getType(), Needs::None, store->getOrdering());
  } else if (auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
    marker.mark(AtomicUpdate, update->getOperandUse(0), update->getType(),
                update->getOperation() == AtomicRMWInst::Xchg ? Needs::None : Needs::All,
                update->getOrdering());
  } else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
    Type *type = exchange->getCompareOperand()->getType();
    Value *address = exchange->getPointerOperand();
    marker.mark(AtomicRead, exchange->getOperandUse(0), type, Needs::All,
                exchange->getFailureOrdering());
    builder.SetInsertPoint(exchange->getNextNode());
    builder.SetCurrentDebugLocation(exchange->getDebugLoc());
    marker.mark(AtomicUpdate, address,
                builder.CreateSelect(builder.CreateExtractValue(exchange, 1), marker.sizeOf(type),
                                     builder.getInt64(0)),
                Needs::None, exchange->getSuccessOrdering());
  } else if (auto *fence = dyn_cast<FenceInst>(&instruction)) {
    marker.mark(Fence, nullptr, builder.getInt64(0), Needs::None, fence->getOrdering());
  } else if (auto *call = dyn_cast<CallBase>(&instruction)) {
    markCall(marker, *call);
  }
}

/// The runtime's own code on the device, which uses the mock's memory.
bool isExempt(const Function &function) {
  const StringRef name = function.getName();
  return name.starts_with("_ZN6tenure9on_device") || name == "tenureAssertFailed" ||
         name.starts_with("tenureMark");
}

bool isRangeMark(const Value *value) {
  return calleeName(value) == "tenureMarkElement" || calleeName(value) == "tenureMarkArray";
}

/// The pointer that `address` is derived from, and the marks of ranges on the way.
Value *baseOf(Value *address, SmallVectorImpl<CallBase *> &ranges) {
  for (;; address = ranges.emplace_back(cast<CallBase>(address))->getArgOperand(0)) {
    SmallVector<const Value *, 2> objects;
    getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
    address =
        objects.size() == 1 ? const_cast<Value *>(objects[0]) : getUnderlyingObject(address, 0);
    if (!isRangeMark(address))
      return address;
  }
}

bool isPrivate(const Value *object) {
  if (const auto *variable = dyn_cast<GlobalVariable>(object))
    return variable->isThreadLocal() || (variable->isConstant() && !isGlobal(variable));
  const auto *argument = dyn_cast<llvm::Argument>(object);
  return isa<AllocaInst>(object) || (argument != nullptr && argument->hasByValAttr());
}

/// Whether the access is outside a range that its address was marked with. An element's mark is
/// only about that element, because its address may well serve as a pointer into the whole array.
Value *isOutside(IRBuilder<> &builder, Value *address, Value *size, ArrayRef<CallBase *> ranges) {
  Value *outside = builder.getFalse();
  for (CallBase *range : ranges) {
    Value *bytes = range->getArgOperand(1);
    Value *offset = builder.CreatePtrDiff(builder.getInt8Ty(), address, range->getArgOperand(0));
    Value *within =
        builder.CreateAnd(builder.CreateICmpULT(offset, bytes),
                          builder.CreateICmpULE(size, builder.CreateSub(bytes, offset)));
    outside = builder.CreateOr(
        calleeName(range) == "tenureMarkArray"
            ? builder.CreateNot(within)
            : builder.CreateAnd(within, builder.CreateNot(range->getArgOperand(2))),
        outside);
  }
  return outside;
}

/// Puts `call` in a branch, for an access that does not continue its site's stream. Returns the
/// address to use.
Value *skipInStream(CallInst &call, Value *group, Value *isOutside) {
  using Stream = AccessSite::Stream;
  IRBuilder<> builder(&call);
  Value *const site = call.getArgOperand(1), *const pointer = call.getArgOperand(2);
  const auto number = [&](Value *value) {
    return builder.CreatePtrToInt(value, builder.getInt64Ty());
  };
  const auto field = [&](std::size_t offset) {
    return fieldOf(builder, site, offsetof(AccessSite, stream) + offset);
  };
  const auto load = [&](Value *from) { return builder.CreateLoad(builder.getInt64Ty(), from); };
  Value *const address = number(pointer), *const size = builder.CreateAnd(
                                              call.getArgOperand(4), ~AccessSite::outsideRange);
  Value *origin = builder.CreateSub(
      address,
      builder.CreateMul(size, load(fieldOf(builder, group, offsetof(on_device::MockGroup, item)))));
  Value *continues = builder.CreateAnd(
      {builder.CreateICmpEQ(address, load(field(offsetof(Stream, next)))),
       builder.CreateICmpULT(address, load(field(offsetof(Stream, end)))),
       builder.CreateICmpEQ(number(call.getArgOperand(3)), load(field(offsetof(Stream, base)))),
       builder.CreateICmpEQ(origin, load(field(offsetof(Stream, origin)))),
       builder.CreateNot(isOutside)});
  Instruction *inStream = nullptr, *outside = nullptr;
  SplitBlockAndInsertIfThenElse(continues, call.getIterator(), &inStream, &outside);
  builder.SetInsertPoint(&call);
  PHINode *result = builder.CreatePHI(builder.getPtrTy(), 2);
  call.moveBefore(outside->getIterator());
  result->addIncoming(pointer, inStream->getParent());
  result->addIncoming(&call, outside->getParent());
  builder.SetInsertPoint(inStream);
  builder.CreateStore(builder.CreateAdd(address, size), field(offsetof(Stream, next)));
  return result;
}

AccessSite::Kind kindOf(const CallBase &mark) {
  return static_cast<AccessSite::Kind>(cast<ConstantInt>(mark.getArgOperand(2))->getZExtValue() &
                                       0xFF);
}

void callCheck(CallBase &mark, bool hasStreams) {
  Module &module = *mark.getModule();
  IRBuilder<> builder(&mark);
  Value *const address = mark.getArgOperand(0), *const size = mark.getArgOperand(1);
  Constant *fields = ConstantStruct::getAnon(
      {cast<Constant>(mark.getArgOperand(2)),
       Constant::getNullValue(ArrayType::get(builder.getInt64Ty(), (sizeof(AccessSite) / 8) - 1))});
  auto *site = new GlobalVariable(module, fields->getType(), /*isConstant=*/false,
                                  GlobalValue::PrivateLinkage, fields);
  SmallVector<CallBase *> ranges;
  Value *base = baseOf(address, ranges);
  if (auto *global = dyn_cast<GlobalVariable>(base); global != nullptr && isGlobal(global))
    base = fieldOf(builder, global, sizeof(on_device::GlobalKey));
  Value *outside = isOutside(builder, address, size, ranges);
  Value *flag = builder.CreateSelect(outside, builder.getInt64(AccessSite::outsideRange),
                                     builder.getInt64(0));
  Value *group = currentGroup(builder);
  CallInst *call =
      callMock(builder, group, offsetof(on_device::MockGroup, check), builder.getPtrTy(),
               {pointerIn(builder, group, offsetof(on_device::MockGroup, checker)), site, address,
                base, builder.CreateOr(size, flag)});
  // The checker takes the line from the return address.
  call->setTailCallKind(CallInst::TCK_NoTail);
  call->setCannotMerge();
  for (User *user : to_vector(mark.users()))
    if (auto *block = dyn_cast<MemIntrinsic>(user);
        block != nullptr && !isa<Constant>(block->getLength())) {
      builder.SetInsertPoint(block);
      block->setLength(builder.CreateSelect(builder.CreateICmpEQ(call, address), block->getLength(),
                                            Constant::getNullValue(block->getLength()->getType())));
    }
  const bool mayStream = hasStreams && isa<ConstantInt>(size) && kindOf(mark) != SiteKind::Member;
  mark.replaceAllUsesWith(mayStream ? skipInStream(*call, group, outside) : call);
  mark.eraseFromParent();
}

void listGlobals(Module &module) {
  IRBuilder<> builder(module.getContext());
  SmallVector<Constant *> rows;
  for (GlobalVariable &variable : module.globals())
    if (isGlobal(&variable))
      rows.push_back(ConstantStruct::getAnon(
          {cast<Constant>(fieldOf(builder, &variable, sizeof(on_device::GlobalKey))),
           builder.getInt64(module.getDataLayout().getTypeAllocSize(variable.getValueType()) -
                            sizeof(on_device::GlobalKey))}));
  if (rows.empty())
    return;
  Constant *table = ConstantStruct::getAnon(rows);
  module.insertGlobalVariable(new GlobalVariable(table->getType(), /*isConstant=*/true,
                                                 GlobalValue::ExternalLinkage, table,
                                                 "tenureSharedGlobals"));
}

} // namespace

void markAccesses(Module &module) {
  for (Function *function : to_vector(make_pointer_range(module))) {
    if (function->hasOptNone()) { // The marks of ranges are seen only after inlining.
      function->removeFnAttr(Attribute::OptimizeNone);
      function->removeFnAttr(Attribute::NoInline);
    }
    for (Instruction *instruction : to_vector(make_pointer_range(instructions(*function)))) {
      if (Marker marker(*instruction); isBarrier(calleeName(instruction)))
        marker.mark(SiteKind::Barrier, nullptr,
                    marker.builder.getInt1(calleeName(instruction) == groupBarrierSymbol));
      else if (calleeName(instruction) == "tenureMarkAtomic")
        marker.mark(
            SiteKind::Describe, nullptr,
            marker.builder.CreateAdd(marker.builder.CreateShl(instruction->getOperand(0), 3),
                                     instruction->getOperand(1)));
      else if (!isExempt(*function))
        markInstruction(*instruction);
    }
  }
}

bool dropPrivateMarks(Function &function) {
  bool any = false;
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (calleeName(&instruction) != accessMark)
      continue;
    SmallVector<const Value *, 2> objects;
    getUnderlyingObjects(instruction.getOperand(0), objects, nullptr, /*MaxLookup=*/0);
    if (!all_of(objects, isPrivate))
      continue;
    instruction.replaceAllUsesWith(instruction.getOperand(0));
    instruction.eraseFromParent();
    any = true;
  }
  return any;
}

bool hasOnlyPlainAccesses(Function &function) {
  return all_of(instructions(function), [](const Instruction &each) {
    return calleeName(&each) != accessMark ||
           is_contained({SiteKind::Read, SiteKind::Write, SiteKind::Member},
                        kindOf(cast<CallBase>(each)));
  });
}

FunctionSet functionsWithMarks(Module &module) {
  return functionsUsing(module.getFunction(accessMark));
}

void callChecker(Module &module, const FunctionSet &runningRows) {
  for (Function *kernel : runningRows)
    keepVariablesFirst(*kernel);
  if (Function *marks = module.getFunction(accessMark)) {
    for (User *mark : to_vector(marks->users()))
      callCheck(*cast<CallBase>(mark), runningRows.contains(cast<CallBase>(mark)->getFunction()));
    marks->eraseFromParent();
  }
  listGlobals(module);
}

} // namespace tenure::compiler
