#include "flatten.h"

#include "mock_calls.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace tenure::compiler {
namespace {

using namespace llvm;

class Flattener {
public:
  Flattener(const FunctionSet &wanted, bool smallOnesToo, function_ref<bool(Function &)> simplify)
      : wanted_(wanted), smallOnesToo_(smallOnesToo), simplify_(simplify) {
    analyses_.registerPass([] { return PassInstrumentationAnalysis(); });
    analyses_.registerPass([] { return TargetIRAnalysis(); });
    analyses_.registerPass([] { return DominatorTreeAnalysis(); });
    analyses_.registerPass([] { return AssumptionAnalysis(); });
  }

  /// Returns its size in instructions, which while it is being flattened is too large to inline.
  unsigned flatten(Function &function) {
    if (const auto [known, added] = sizes_.try_emplace(&function, largestCaller); !added)
      return known->second;
    // A function that was an argument is called directly in the next round.
    constexpr unsigned mostRounds = 4;
    for (unsigned round = 0; round < mostRounds && (inlineCalls(function) || round == 0); ++round) {
      simplify_(function);
      do {
        SROAPass(SROAOptions::PreserveCFG).run(function, analyses_);
        analyses_.clear();
      } while (simplify_(function));
    }
    return sizes_[&function] = function.getInstructionCount();
  }

private:
  /// Past the second, the optimiser's time would grow faster than the code.
  static constexpr unsigned small = 400, largestCaller = 20'000;

  bool inlineCalls(Function &function) {
    bool any = false;
    unsigned size = function.getInstructionCount();
    for (Instruction *instruction : to_vector(make_pointer_range(instructions(function)))) {
      auto *call = dyn_cast<CallBase>(instruction);
      Function *callee = call != nullptr ? call->getCalledFunction() : nullptr;
      if (callee == nullptr || callee->isDeclaration() || callee->doesNotReturn() ||
          isBarrier(callee->getName()) || callee->getName().starts_with("tenureMark"))
        continue;
      const bool isWanted = usesAny(*call, wanted_);
      if (!isWanted && (!smallOnesToo_ || callee->hasFnAttribute(Attribute::NoInline)))
        continue;
      const unsigned added = flatten(*callee);
      if (InlineFunctionInfo info; size + added <= largestCaller && (isWanted || added <= small) &&
                                   InlineFunction(*call, info).isSuccess()) {
        size += added;
        any = true;
      }
    }
    return any;
  }

  const FunctionSet &wanted_;
  bool smallOnesToo_;
  function_ref<bool(Function &)> simplify_;
  FunctionAnalysisManager analyses_;
  DenseMap<const Function *, unsigned> sizes_;
};

} // namespace

FunctionSet functionsUsing(Value *value) {
  FunctionSet found;
  if (value != nullptr)
    for (User *user : value->users())
      if (auto *instruction = dyn_cast<Instruction>(user))
        found.insert(instruction->getFunction());
  return found;
}

FunctionSet withCallers(FunctionSet functions) {
  for (std::size_t next = 0; next < functions.size(); ++next) // It grows on the way.
    functions.insert_range(functionsUsing(functions[next]));
  return functions;
}

bool usesAny(Instruction &instruction, const FunctionSet &functions) {
  return any_of(instruction.operands(),
                [&](Value *operand) { return functions.contains(dyn_cast<Function>(operand)); });
}

void flatten(Module &module, const FunctionSet &wanted, bool smallOnesToo,
             function_ref<bool(Function &)> simplify) {
  Flattener flattener(wanted, smallOnesToo, simplify);
  for (Function *function : to_vector(make_pointer_range(module)))
    if (!function->isDeclaration() && (smallOnesToo || wanted.contains(function)))
      flattener.flatten(*function);
}

} // namespace tenure::compiler
