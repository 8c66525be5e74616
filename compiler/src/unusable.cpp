#include "unusable.h"

#include "agreement.h"
#include "device_globals.h"
#include "device_object.h"
#include "lowering.h"
#include "source_error.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

namespace tenure::compiler {
namespace {

/// Completes "the kernel ...". Empty if device code may use `value`.
std::string objectionTo(const llvm::GlobalValue &value) {
  const llvm::StringRef symbol = value.getName();
  if (const auto *function = llvm::dyn_cast<llvm::Function>(&value)) {
    if (!function->isDeclaration() || isExternal(value) || isBuiltIn(*function))
      return "";
    if (symbol == "__cxa_allocate_exception")
      return "throws an exception, which device code cannot do";
    const std::string name = llvm::demangle(symbol);
    if (name.starts_with("operator new") || name.starts_with("operator delete") ||
        llvm::is_contained({"malloc", "calloc", "realloc", "free"}, name))
      return concat("calls ", name, ", but device code has no heap: allocate unified shared ",
                    "memory on the host");
    return concat("calls ", name, ", which has no device code: define it in the same source, or ",
                  "declare and define it SYCL_EXTERNAL");
  }
  const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&value);
  // A sanitizer's data has no name.
  if (variable == nullptr || !variable->hasName() || isGlobal(variable) ||
      symbol.starts_with("tenureShared") || symbol.starts_with("tenureGroup") ||
      (variable->isConstant() && !variable->isDeclaration()))
    return "";
  return concat("uses the variable ", llvm::demangle(symbol),
                variable->isDeclaration() ? ", which another source defines: make it inline"
                                          : ", which is neither a constant nor a device_global");
}

/// How the search first came to a constant. A root has no user.
struct FirstUse {
  const llvm::Constant *user = nullptr;
  const llvm::DILocation *location = nullptr;
};
using FirstUses = llvm::MapVector<const llvm::Constant *, FirstUse>;

bool isUsersCode(const llvm::DILocation *location) {
  if (location == nullptr || location->getLine() == 0)
    return false;
  const llvm::StringRef file = location->getFilename();
  return !file.contains("/include/c++/") && !file.contains("include/sycl/") &&
         !file.contains("include/tenure/");
}

[[noreturn]] void reportUse(const FirstUses &uses, const llvm::Constant *used,
                            const std::string &objection) {
  std::string location;
  std::string notes;
  for (FirstUse use; (use = uses.lookup(used)).user != nullptr; used = use.user) {
    if (!isUsersCode(use.location))
      continue;
    const std::string here = concat(locationOf(use.location), ":", use.location->getColumn());
    if (location.empty())
      location = here;
    else
      notes += concat("\n", here, ": note: called from here");
  }
  const auto &root = *llvm::cast<llvm::Function>(used);
  throw SourceError(location.empty() ? sourceOf(root) : location,
                    isKernel(root) ? describeKernel(root) : llvm::demangle(root.getName()), " ",
                    objection, notes);
}

} // namespace

void checkUsable(std::span<llvm::GlobalValue *const> roots) {
  FirstUses uses;
  for (const llvm::GlobalValue *root : roots)
    uses[root];
  for (std::size_t next = 0; next < uses.size(); ++next) { // It grows on the way.
    const llvm::Constant *constant = (uses.begin() + static_cast<std::ptrdiff_t>(next))->first;
    if (const auto *value = llvm::dyn_cast<llvm::GlobalValue>(constant))
      if (const std::string objection = objectionTo(*value); !objection.empty())
        reportUse(uses, constant, objection);
    const auto visit = [&](const llvm::User &user, const llvm::DILocation *location) {
      for (const llvm::Value *operand : user.operands())
        if (const auto *used = llvm::dyn_cast_or_null<llvm::Constant>(operand);
            used != nullptr && !llvm::isa<llvm::ConstantData>(used))
          uses.try_emplace(used, FirstUse{constant, location});
    };
    if (const auto *function = llvm::dyn_cast<llvm::Function>(constant))
      for (const llvm::Instruction &instruction : llvm::instructions(*function))
        visit(instruction, instruction.getDebugLoc().get());
    visit(*constant, nullptr);
  }
}

} // namespace tenure::compiler
