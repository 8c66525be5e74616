#include "device_globals.h"

#include "captures.h"
#include "source_error.h"
#include "tenure/device_code.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>

#include <map>

namespace tenure::compiler {
namespace {

using on_device::GlobalKey;

/// Has a node for each global that either pass saw: the symbol that the runtime asks for, the C++
/// symbol, its size, and its source line.
constexpr const char *globalsMetadata = "tenure.globals";

std::optional<GlobalKey> keyOf(const llvm::GlobalVariable &variable) {
  if (!variable.hasInitializer())
    return std::nullopt;
  const auto field = [&](std::size_t offset) -> std::uint64_t {
    const auto *value = llvm::dyn_cast_or_null<llvm::ConstantInt>(
        llvm::ConstantFoldLoadFromConst(const_cast<llvm::Constant *>(variable.getInitializer()),
                                        llvm::Type::getInt64Ty(variable.getContext()),
                                        llvm::APInt(64, offset), variable.getDataLayout()));
    return value != nullptr ? value->getZExtValue() : 0;
  };
  if (field(offsetof(GlobalKey, mark)) != GlobalKey::marker)
    return std::nullopt;
  return GlobalKey{GlobalKey::marker, field(offsetof(GlobalKey, place)),
                   field(offsetof(GlobalKey, unit))};
}

std::string symbolFor(const llvm::GlobalVariable &variable, const GlobalKey &key) {
  return variable.hasLocalLinkage() ? on_device::privateName(key.name(), key.unit) : key.name();
}

/// How many device globals an initializer has in it.
std::size_t countKeys(const llvm::Value *value) {
  if (const auto *number = llvm::dyn_cast<llvm::ConstantInt>(value))
    return number->getValue() == GlobalKey::marker ? 1 : 0;
  std::size_t count = 0;
  if (const auto *aggregate = llvm::dyn_cast<llvm::ConstantAggregate>(value))
    for (const llvm::Value *part : aggregate->operands())
      count += countKeys(part);
  return count;
}

const llvm::DIGlobalVariable *debugInfoOf(const llvm::GlobalVariable *variable) {
  llvm::SmallVector<llvm::DIGlobalVariableExpression *, 1> described;
  if (variable != nullptr)
    variable->getDebugInfo(described);
  return described.empty() ? nullptr : described[0]->getVariable();
}

void record(const llvm::GlobalVariable &variable, llvm::Module &device) {
  const llvm::DIGlobalVariable *described = debugInfoOf(&variable);
  const std::optional<GlobalKey> key = keyOf(variable);
  if (!key || described == nullptr)
    return;
  const std::string name = llvm::demangle(variable.getName());
  if (countKeys(variable.getInitializer()) > 1)
    throw SourceError(locationOf(described), name, " holds several device_globals, but each must ",
                      "be a variable of its own: use a device_global of an array or a struct");
  if (const llvm::DIGlobalVariable *other = debugInfoOf(device.getNamedGlobal(variable.getName())))
    if (const auto difference = compareLayouts(described->getType(), other->getType()))
      throw SourceError(locationOf(described), "the value of the device_global ", name, " ",
                        difference->text);
  llvm::SmallVector<llvm::Metadata *> fields;
  for (const std::string &text :
       {symbolFor(variable, *key), name,
        concat(variable.getDataLayout().getTypeAllocSize(variable.getValueType()).getFixedValue()),
        locationOf(described)})
    fields.push_back(llvm::MDString::get(device.getContext(), text));
  device.getOrInsertNamedMetadata(globalsMetadata)
      ->addOperand(llvm::MDTuple::get(device.getContext(), fields));
}

void checkRecords(const llvm::NamedMDNode &records) {
  std::map<std::string, const llvm::MDNode *> bySymbol;
  for (const llvm::MDNode *node : records.operands()) {
    const auto field = [](const llvm::MDNode *of, unsigned index) {
      return llvm::cast<llvm::MDString>(of->getOperand(index))->getString().str();
    };
    const llvm::MDNode *first = bySymbol.try_emplace(field(node, 0), node).first->second;
    if (field(node, 1) != field(first, 1))
      throw SourceError(field(node, 3), "the device_globals ", field(node, 1), " and ",
                        field(first, 1), " (", field(first, 3), ") are defined at the same file ",
                        "name, line and column; a template or a macro may define only one");
    if (field(node, 2) != field(first, 2))
      throw SourceError(field(node, 3), "the device_global ", field(node, 1),
                        " has different sizes in two sources");
  }
}

} // namespace

void recordGlobals(const llvm::Module &host, llvm::Module &device) {
  for (const llvm::Module *module : {&host, &std::as_const(device)})
    for (const llvm::GlobalVariable &variable : module->globals())
      record(variable, device);
}

void nameGlobals(llvm::Module &module) {
  if (llvm::NamedMDNode *records = module.getNamedMetadata(globalsMetadata)) {
    checkRecords(*records);
    records->eraseFromParent();
  }
  for (llvm::GlobalVariable &variable : module.globals()) {
    const std::optional<GlobalKey> key = keyOf(variable);
    if (!key)
      continue;
    const std::string symbol = symbolFor(variable, *key);
    if (module.getNamedValue(symbol) != nullptr) // The objects of release 0.1.0 have no records.
      throw SourceError("", "the device_global ", llvm::demangle(variable.getName()),
                        " is defined at the same place as another");
    variable.setName(symbol);
    variable.setConstant(false);
  }
}

} // namespace tenure::compiler
