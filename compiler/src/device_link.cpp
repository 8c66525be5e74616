#include "device_link.h"

#include "agreement.h"
#include "call_types.h"
#include "device_globals.h"
#include "device_object.h"
#include "lowering.h"
#include "mock_lowering.h"
#include "source_error.h"
#include "tenure/device_code.h"
#include "unusable.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/IPO/Internalize.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace tenure::compiler {
namespace {

using llvm::dyn_cast;
using llvm::Function;
using llvm::GlobalValue;
using llvm::GlobalVariable;
using Reached = llvm::SetVector<GlobalValue *>;

bool isImport(const GlobalValue *value) { return value->isDeclaration() && isExternal(*value); }

/// `roots`, and everything that they use.
Reached reach(const std::vector<GlobalValue *> &roots) {
  Reached reached(roots.begin(), roots.end());
  llvm::SetVector<llvm::Constant *> constants(roots.begin(), roots.end());
  const auto visit = [&](llvm::User &user) {
    for (llvm::Value *operand : user.operands())
      if (auto *constant = llvm::dyn_cast_or_null<llvm::Constant>(operand);
          constant != nullptr && !llvm::isa<llvm::ConstantData>(constant))
        constants.insert(constant);
  };
  for (std::size_t next = 0; next < constants.size();) { // It grows on the way.
    llvm::Constant *constant = constants[next++];
    visit(*constant);
    if (auto *value = dyn_cast<GlobalValue>(constant))
      reached.insert(value);
    if (auto *function = dyn_cast<Function>(constant))
      for (llvm::Instruction &instruction : llvm::instructions(*function))
        visit(instruction);
  }
  return reached;
}

/// Makes all but `roots` internal, and removes what they do not use.
void keepOnly(llvm::Module &module, const std::vector<GlobalValue *> &roots) {
  for (GlobalVariable &variable : llvm::make_early_inc_range(module.globals()))
    if (variable.hasAppendingLinkage()) // Such as the list of constructors, which no device runs.
      variable.eraseFromParent();
  const llvm::SmallPtrSet<const GlobalValue *, 8> kept(roots.begin(), roots.end());
  for (GlobalValue &value : module.global_values())
    if (kept.contains(&value) || value.hasAvailableExternallyLinkage())
      value.setLinkage(GlobalValue::ExternalLinkage);
  llvm::internalizeModule(module, [&](const GlobalValue &value) { return kept.contains(&value); });
  llvm::ModuleAnalysisManager analyses;
  llvm::GlobalDCEPass().run(module, analyses);
}

std::uint64_t unitOf(const llvm::Module &module) {
  const Function *unit = module.getFunction("tenureUnit");
  if (unit == nullptr || unit->isDeclaration())
    fail(Errc::InvalidBinary, "an object has device code that tenure-c++ did not compile");
  const auto *result = llvm::cast<llvm::ReturnInst>(unit->back().getTerminator());
  return llvm::cast<llvm::ConstantInt>(result->getReturnValue())->getZExtValue();
}

/// The call operator of the kernel's closure, whose symbol has the type of the function object in
/// it.
const Function *closureOf(const Function &kernel) {
  for (const llvm::Instruction &instruction : llvm::instructions(kernel))
    if (const auto *call = dyn_cast<llvm::CallBase>(&instruction))
      if (const Function *callee = call->getCalledFunction(); callee && !callee->isIntrinsic())
        return callee;
  return &kernel;
}

/// The kernels of one inline function or template, in several sources, become one.
void checkSameKernel(const Function &kernel, const Function &first) {
  const auto sizeOf = [](const Function &function) {
    return function.arg_empty() ? 0 : function.getArg(0)->getDereferenceableBytes();
  };
  if (closureOf(kernel)->getName() != closureOf(first)->getName())
    throw SourceError(sourceOf(kernel), describeKernel(kernel), " has the name of another, ",
                      describeKernel(first));
  if (sizeOf(*closureOf(kernel)) != sizeOf(*closureOf(first)))
    throw SourceError(sourceOf(kernel), describeKernel(kernel), " captures different numbers of ",
                      "bytes in two sources: compile them with the same options");
}

/// Two sources may each have, say, a `static void run()` with a kernel in it. Those kernels have
/// one name but differ, so each is renamed for its source.
std::unique_ptr<llvm::Module> linkObjects(std::span<const std::string_view> objects,
                                          llvm::LLVMContext &context) {
  std::vector<std::unique_ptr<llvm::Module>> modules;
  llvm::StringMap<unsigned> definitions;
  for (const std::string_view object : objects)
    for (const Function &function : *modules.emplace_back(readModule(object, context)))
      if (isKernel(function))
        ++definitions[function.getName()];
  llvm::StringMap<const Function *> shared;
  for (const auto &module : modules)
    for (Function &function : *module)
      if (isKernel(function) && definitions[function.getName()] > 1) {
        if (closureOf(function)->hasLocalLinkage())
          function.setName(on_device::privateName(function.getName().str(), unitOf(*module)));
        else
          checkSameKernel(function,
                          *shared.try_emplace(function.getName(), &function).first->second);
        function.setLinkage(GlobalValue::WeakODRLinkage);
      }
  for (auto &module : std::span(modules).subspan(1))
    linkInto(*modules.front(), std::move(module));
  for (llvm::GlobalObject &object : modules.front()->global_objects())
    object.setComdat(nullptr);
  return std::move(modules.front());
}

/// Decides whether `kernel` needs an `AssertRecord`, and has it take none if not.
KernelInfo describe(Function &kernel, const Target &target) {
  const Reached reached = reach({&kernel});
  const bool asserts = llvm::any_of(reached, [&](const GlobalValue *value) {
    return value->getName() == "__assert_fail" ||
           (target.family() == Family::X86 && isImport(value));
  });
  Function *watch = kernel.getParent()->getFunction("tenureWatchAsserts");
  if (!asserts && watch != nullptr)
    for (llvm::User *user : llvm::make_early_inc_range(watch->users()))
      if (auto *call = dyn_cast<llvm::CallBase>(user);
          call != nullptr && reached.contains(call->getFunction()))
        call->eraseFromParent();
  // The call site's second argument holds the place that the record takes.
  return {kernel.getName().str(),
          {.arguments = 2, .eliminated = asserts ? 0b10U : 0U, .asserts = asserts}};
}

/// After `keepOnly`, gives the symbols that the runtime or a linker looks for their linkage. On the
/// mock those include the variables that all objects of one program share.
void exposeSymbols(llvm::Module &module, const Target &target) {
  for (GlobalValue &value : module.global_values()) {
    const bool shared =
        target.family() == Family::X86 && value.getName().starts_with("tenureShared");
    if (value.isDeclaration() ? !isImport(&value)
                              : value.hasLocalLinkage() && !shared && !isGlobal(&value))
      continue;
    // Of two exports of one name, a linker takes the first.
    const bool weak = !value.isDeclaration() && (shared || isExternal(value));
    value.setLinkage(weak ? GlobalValue::WeakAnyLinkage : GlobalValue::ExternalLinkage);
    value.setVisibility(target.family() == Family::SpirV ? GlobalValue::DefaultVisibility
                                                         : GlobalValue::ProtectedVisibility);
  }
}

/// The image that has `wanted`, which are kernels and exports.
LinkedImage extract(const llvm::Module &whole, const std::vector<GlobalValue *> &wanted,
                    const Target &target, bool instruments) {
  llvm::ValueToValueMapTy copies;
  const std::unique_ptr<llvm::Module> module = llvm::CloneModule(whole, copies);
  LinkedImage result{{.target = target}, {}};
  DeviceImage &image = result.image;
  std::vector<GlobalValue *> roots;
  for (GlobalValue *original : wanted) {
    auto &root = llvm::cast<Function>(*copies[original]);
    roots.push_back(&root);
    if (isKernel(root))
      image.kernels.push_back(describe(root, target));
    else
      image.exports.push_back(root.getName().str());
  }
  // On a GPU the record is in local memory, which code that is linked later cannot share.
  Function *assertFails = module->getFunction("__assert_fail");
  if (assertFails != nullptr && (image.exports.empty() || target.family() == Family::X86))
    assertFails->replaceAllUsesWith(module->getFunction("tenureAssertFailed"));
  for (const char *name : {"tenureSharedItemSlot", "tenureSharedAnySubGroupSize"})
    if (Function *forTheMock = module->getFunction(name))
      roots.push_back(forTheMock);
  keepOnly(*module, roots);

  for (Function &function : *module)
    if (function.isDeclaration() && function.doesNotReturn() && !function.isIntrinsic() &&
        !isExternal(function))
      defineAsTrap(function); // `abort`, or the C++ library's way to throw.
  checkUsable(roots);
  for (const GlobalValue &value : module->global_values()) {
    if (isImport(&value) || isGlobal(&value))
      (isGlobal(&value) ? image.globals : image.imports).push_back(value.getName().str());
  }
  lowerBuiltIns(*module, target);
  if (target.family() == Family::SpirV)
    lowerKernelsForSpirV(*module, target);
  else if (target.family() == Family::Nvidia)
    lowerKernelsForNvidia(*module);
  keepOnly(*module, roots);
  // Line numbers were kept for the errors above. On the mock they also serve findings and gdb.
  if (target.family() == Family::X86)
    lowerForTheMock(*module, instruments);
  else
    llvm::StripDebugInfo(*module);
  exposeSymbols(*module, target);
  result.needsAsan = llvm::any_of(*module, [](const Function &function) {
    return function.hasFnAttribute(llvm::Attribute::SanitizeAddress);
  });
  result.bitcode = writeModule(*module);
  return result;
}

} // namespace

std::vector<LinkedImage> linkDevice(std::span<const std::string_view> objects, const Target &target,
                                    bool exporting, bool instruments) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> whole = linkObjects(objects, context);
  unifyCallTypes(*whole);
  nameGlobals(*whole);
  lowerLocalMemory(*whole, target);

  enum Group : std::uint8_t { Alone, Importing, Exported };
  std::array<std::vector<GlobalValue *>, 3> groups;
  for (Function &function : *whole) {
    if (isKernel(function))
      groups[llvm::any_of(reach({&function}), isImport) ? Importing : Alone].push_back(&function);
    else if (exporting && isExternal(function) && !function.isDeclaration())
      groups[Exported].push_back(&function);
  }
  // A device global has one instance, so all that use any go into one image.
  std::vector<GlobalValue *> *withGlobals = nullptr;
  for (std::vector<GlobalValue *> &group : groups) {
    if (llvm::none_of(reach(group), isGlobal))
      continue;
    if (withGlobals == nullptr)
      withGlobals = &group;
    else
      llvm::append_range(*withGlobals, std::exchange(group, {}));
  }
  std::vector<LinkedImage> modules;
  for (const std::vector<GlobalValue *> &group : groups)
    if (!group.empty())
      modules.push_back(extract(*whole, group, target, instruments));
  return modules;
}

} // namespace tenure::compiler
