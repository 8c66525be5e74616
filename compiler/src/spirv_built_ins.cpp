#include "spirv_built_ins.h"

#include "base/text.h"
#include "lowering.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>

namespace tenure::compiler {

const std::string_view spirVSupportSource = R"(
using namespace tenure::on_device;
#define BUILT_IN(name, value) \
  TENURE_EXPORT unsigned long tenureBuiltIn##name(int axis) { return value; }
BUILT_IN(LocalInvocationId, localId(axis))
BUILT_IN(LocalInvocationIndex, linearLocalId())
BUILT_IN(WorkgroupSize, groupSize(axis))
BUILT_IN(EnqueuedWorkgroupSize, groupSize(axis))
BUILT_IN(WorkgroupId, groupId(axis))
BUILT_IN(NumWorkgroups, groupCount(axis))
BUILT_IN(GlobalInvocationId, globalId(axis))
BUILT_IN(GlobalSize, 1UL * groupCount(axis) * groupSize(axis))
BUILT_IN(GlobalOffset, 0)
BUILT_IN(SubgroupId, subGroupId())
BUILT_IN(SubgroupLocalInvocationId, lane())
BUILT_IN(SubgroupSize, subGroupSize())
BUILT_IN(SubgroupMaxSize, fullSubGroupSize())
BUILT_IN(NumSubgroups, subGroupCount())
TENURE_EXPORT void tenureBarrier(int scope) { scope == 3 ? subGroupBarrier() : barrier(); }
TENURE_EXPORT unsigned long tenureShuffle(unsigned long value, unsigned from) {
  const unsigned long high = shuffle(value >> 32, from);
  return high << 32 | shuffle(value, from);
}
TENURE_EXPORT unsigned tenureBallot(unsigned holds) {
  unsigned *exchange = tenureSharedItem->group->exchange;
  exchange[lane()] = holds;
  subGroupBarrier();
  unsigned lanes = 0;
  for (unsigned other = subGroupSize(); other-- != 0;)
    lanes |= exchange[other] << other;
  subGroupBarrier();
  return lanes;
}
)";

namespace {

using namespace llvm;
using Values = SmallVector<Value *, 6>;

/// What follows `__spirv_` in a mangled name, without the parameters. Empty for another function.
StringRef instructionOf(StringRef symbol) {
  unsigned length = 0;
  if (symbol.consume_front("_Z") && !symbol.consumeInteger(10, length))
    symbol = symbol.take_front(length);
  return symbol.consume_front("__spirv_") ? symbol : StringRef();
}

/// Each method gives the value of the call, or null if the name is not one of its own.
class BuiltInCall {
public:
  explicit BuiltInCall(CallInst &call) : builder_(&call), module_(*call.getModule()) {}

  Value *lower(StringRef name, Type *type, const Values &arguments) {
    if (name.consume_front("BuiltIn"))
      return variable(name, type, arguments);
    if (name.consume_front("Atomic"))
      return atomic(name, type, arguments);
    if (Value *value = synchronising(name, type, arguments))
      return value;
    if (auto *vector = dyn_cast<FixedVectorType>(type))
      return eachElement(name, *vector, arguments);
    if (!name.consume_front("ocl_"))
      return relational(name, type, arguments);
    Value *value = integer(name, arguments);
    return value != nullptr ? value : math(name, type, arguments);
  }

private:
  Value *call(const Twine &name, Type *type, ArrayRef<Value *> arguments) {
    SmallVector<Type *> types;
    for (const Value *argument : arguments)
      types.push_back(argument->getType());
    return builder_.CreateCall(
        module_.getOrInsertFunction(name.str(), FunctionType::get(type, types, false)), arguments);
  }

  Value *variable(StringRef name, Type *type, const Values &arguments) {
    if (!StringRef(spirVSupportSource).contains(("BUILT_IN(" + name + ",").str()))
      return nullptr;
    Value *axis = arguments.empty() ? builder_.getInt32(0) : arguments[0];
    return builder_.CreateTrunc(call("tenureBuiltIn" + name, builder_.getInt64Ty(), axis), type);
  }

  /// Every one is sequentially consistent, which is at least what it asks for.
  Value *atomic(StringRef name, Type *type, const Values &arguments) {
    constexpr auto order = AtomicOrdering::SequentiallyConsistent;
    Value *address = arguments[0];
    if (name == "Load") {
      LoadInst *load = builder_.CreateLoad(type, address);
      load->setAtomic(order);
      return load;
    }
    if (name == "Store") {
      StoreInst *store = builder_.CreateStore(arguments.back(), address);
      store->setAtomic(order);
      return store;
    }
    if (name.starts_with("CompareExchange"))
      return builder_.CreateExtractValue(
          builder_.CreateAtomicCmpXchg(address, arguments[5], arguments[4], {}, order, order), 0);
    using enum AtomicRMWInst::BinOp;
    // clang-format off
    const auto operation = StringSwitch<AtomicRMWInst::BinOp>(name)
        .Case("Exchange", Xchg).Case("IAdd", Add).Case("ISub", Sub).Case("IIncrement", Add)
        .Case("IDecrement", Sub).Case("And", And).Case("Or", Or).Case("Xor", Xor).Case("SMin", Min)
        .Case("SMax", Max).Case("UMin", UMin).Case("UMax", UMax).Case("FAddEXT", FAdd)
        .Case("FMinEXT", FMin).Case("FMaxEXT", FMax).Default(BAD_BINOP);
    // clang-format on
    if (operation == BAD_BINOP)
      return nullptr;
    return builder_.CreateAtomicRMW(operation, address,
                                    arguments.size() > 3 ? arguments[3] : ConstantInt::get(type, 1),
                                    {}, order);
  }

  Value *synchronising(StringRef name, Type *type, const Values &arguments) {
    if (name == "ControlBarrier")
      return call("tenureBarrier", type, arguments[0]);
    if (name == "MemoryBarrier")
      return builder_.CreateFence(AtomicOrdering::SequentiallyConsistent);
    if (name == "GroupNonUniformBallot")
      return builder_.CreateInsertElement(
          Constant::getNullValue(type),
          call("tenureBallot", builder_.getInt32Ty(),
               builder_.CreateZExt(builder_.CreateIsNotNull(arguments[1]), builder_.getInt32Ty())),
          std::uint64_t{0});
    if (name != "GroupNonUniformShuffle" || type->isVectorTy())
      return nullptr;
    Type *bits = builder_.getIntNTy(type->getScalarSizeInBits());
    Value *word =
        builder_.CreateZExt(builder_.CreateBitCast(arguments[1], bits), builder_.getInt64Ty());
    word = call("tenureShuffle", word->getType(),
                {word, builder_.CreateZExtOrTrunc(arguments[2], builder_.getInt32Ty())});
    return builder_.CreateBitCast(builder_.CreateTrunc(word, bits), type);
  }

  Value *eachElement(StringRef name, FixedVectorType &type, const Values &arguments) {
    Value *result = PoisonValue::get(&type);
    for (unsigned index = 0; index < type.getNumElements(); ++index) {
      Values elements;
      for (Value *argument : arguments) {
        if (argument->getType()->isPointerTy())
          return nullptr;
        elements.push_back(argument->getType()->isVectorTy()
                               ? builder_.CreateExtractElement(argument, index)
                               : argument);
      }
      Value *element = lower(name, type.getElementType(), elements);
      if (element == nullptr)
        return nullptr;
      result = builder_.CreateInsertElement(result, element, index);
    }
    return result;
  }

  Value *relational(StringRef name, Type *type, const Values &arguments) {
    if (name == "BitCount")
      return builder_.CreateZExtOrTrunc(
          builder_.CreateUnaryIntrinsic(Intrinsic::ctpop, arguments[0]), type);
    const FPClassTest classes = StringSwitch<FPClassTest>(name)
                                    .Case("IsNan", fcNan)
                                    .Case("IsInf", fcInf)
                                    .Case("IsFinite", fcFinite)
                                    .Case("IsNormal", fcNormal)
                                    .Case("SignBitSet", fcNegative)
                                    .Default(fcNone);
    return classes == fcNone
               ? nullptr
               : builder_.CreateZExt(builder_.createIsFPClass(arguments[0], classes), type);
  }

  Value *integer(StringRef name, Values arguments) {
    // clang-format off
    const Intrinsic::ID id = StringSwitch<Intrinsic::ID>(name)
        .Case("s_abs", Intrinsic::abs).Case("clz", Intrinsic::ctlz).Case("ctz", Intrinsic::cttz)
        .Case("popcount", Intrinsic::ctpop).Case("s_min", Intrinsic::smin).Case("s_max", Intrinsic::smax)
        .Case("u_min", Intrinsic::umin).Case("u_max", Intrinsic::umax)
        .Case("s_add_sat", Intrinsic::sadd_sat).Case("u_add_sat", Intrinsic::uadd_sat)
        .Case("s_sub_sat", Intrinsic::ssub_sat).Case("u_sub_sat", Intrinsic::usub_sat)
        .Default(Intrinsic::not_intrinsic);
    // clang-format on
    if (id == Intrinsic::not_intrinsic)
      return nullptr;
    if (id == Intrinsic::abs || id == Intrinsic::ctlz || id == Intrinsic::cttz)
      arguments.push_back(builder_.getFalse()); // No value gives poison.
    return builder_.CreateIntrinsic(id, arguments[0]->getType(), arguments);
  }

  /// Through the C library's function of the same name. Halves go as floats.
  Value *math(StringRef name, Type *type, Values arguments) {
    name = name == "mad" ? "fma" : name;
    if (!isMathFunction(name))
      return nullptr;
    const bool isDouble = arguments[0]->getType()->isDoubleTy();
    for (Value *&argument : arguments)
      if (argument->getType()->isHalfTy())
        argument = builder_.CreateFPExt(argument, builder_.getFloatTy());
      else if (argument->getType()->isPointerTy())
        argument = builder_.CreateAddrSpaceCast(argument, builder_.getPtrTy());
    Value *value = call(name + (isDouble ? "" : "f"),
                        type->isHalfTy() ? builder_.getFloatTy() : type, arguments);
    return type->isHalfTy() ? builder_.CreateFPTrunc(value, type) : value;
  }

  IRBuilder<> builder_;
  Module &module_;
};

} // namespace

void lowerSpirVBuiltIns(Module &module) {
  for (Function &function : make_early_inc_range(module)) {
    const StringRef name = instructionOf(function.getName());
    if (name.empty() || !function.isDeclaration())
      continue;
    for (User *user : make_early_inc_range(function.users())) {
      auto *call = dyn_cast<CallInst>(user);
      Value *value = call == nullptr
                         ? nullptr
                         : BuiltInCall(*call).lower(name, call->getType(), Values(call->args()));
      if (value == nullptr)
        fail(Errc::Unsupported, "the mock does not have SPIR-V's ", std::string_view(name));
      if (!call->getType()->isVoidTy())
        call->replaceAllUsesWith(value);
      call->eraseFromParent();
    }
    function.eraseFromParent();
  }
}

} // namespace tenure::compiler
