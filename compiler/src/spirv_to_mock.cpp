#include "spirv_to_mock.h"

#include "base/text.h"
#include "lowering.h"
#include "spirv_built_ins.h"
#include "tenure/toolchain.h"
#include "tenure/work_item.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>

#include <map>

namespace tenure::compiler {
namespace {

using namespace llvm;

std::string findTranslator(const toolchain::Tools &tools) {
  // Older ones cannot read what LLVM 22 writes, and LLVM 22 cannot read what newer ones write.
  for (const char *name :
       {"llvm-spirv-22", "llvm-spirv-21", "llvm-spirv-20", "llvm-spirv-19", "llvm-spirv"})
    try {
      tools.find(name);
      return name;
    } catch (const Error &) {
      continue;
    }
  fail(Errc::ToolNotFound, "install Khronos' translator, llvm-spirv-19 to llvm-spirv-22, on the "
                           "PATH or in TENURE_TOOLS");
}

/// Linked modules each bring their own variable for a built-in, and the translator takes only one.
std::string mergeBuiltInVariables(const std::string &module) {
  // NOLINTNEXTLINE(performance-enum-size): they are words.
  enum : std::uint32_t {
    Name = 5,
    EntryPoint = 15,
    Variable = 59,
    Load = 61,
    AccessChain = 65,
    LastAccessChain = 70,
    Decorate = 71,
    Bitcast = 124,
    BuiltIn = 11
  };
  constexpr std::size_t header = 5;
  std::vector<std::uint32_t> words(module.size() / sizeof(std::uint32_t));
  module.copy(reinterpret_cast<char *>(words.data()), words.size() * sizeof(std::uint32_t));
  std::vector<MutableArrayRef<std::uint32_t>> instructions;
  std::map<std::uint32_t, std::uint32_t> firstByBuiltIn, replacements;
  for (std::size_t at = header; at < words.size(); at += words[at] >> 16) {
    if (words[at] >> 16 == 0 || words[at] >> 16 > words.size() - at)
      fail(Errc::InvalidBinary, "the module is cut short");
    const auto each = instructions.emplace_back(&words[at], words[at] >> 16);
    if (each[0] == (4U << 16 | Decorate) && each[2] == BuiltIn)
      if (const auto [first, added] = firstByBuiltIn.emplace(each[3], each[1]);
          first->second != each[1])
        replacements[each[1]] = first->second;
  }
  std::string merged = module.substr(0, header * sizeof(std::uint32_t));
  for (const MutableArrayRef<std::uint32_t> each : instructions) {
    const std::uint32_t opcode = each[0] & 0xFFFF;
    const auto names = [&](std::size_t operand) {
      return operand < each.size() && replacements.contains(each[operand]);
    };
    if (((opcode == Name || opcode == Decorate) && names(1)) || (opcode == Variable && names(2)))
      continue;
    if ((opcode == Load || opcode == Bitcast ||
         (opcode >= AccessChain && opcode <= LastAccessChain)) &&
        names(3))
      each[3] = replacements[each[3]];
    // An entry point lists its variables after its name, whose last word ends in a NUL.
    bool pastName = false;
    for (std::size_t at = 3; opcode == EntryPoint && at < each.size(); ++at) {
      if (pastName && names(at))
        each[at] = replacements[each[at]];
      pastName = pastName || each[at] >> 24 == 0;
    }
    merged.append(reinterpret_cast<const char *>(each.data()), each.size() * sizeof(std::uint32_t));
  }
  return merged;
}

/// x86-64 takes every address space of SPIR-V's for the same memory, so they can stay. One thread
/// runs a whole group, so local memory is that thread's.
void placeVariables(Module &module) {
  constexpr unsigned localSpace = 3;
  for (GlobalVariable &variable : module.globals()) {
    if (variable.getAddressSpace() != localSpace) {
      if (variable.hasCommonLinkage())
        variable.setLinkage(GlobalValue::ExternalLinkage);
      continue;
    }
    // An array that a launch would size has all the local memory that Level Zero's code can have.
    const bool isSized = !variable.isDeclaration() &&
                         module.getDataLayout().getTypeAllocSize(variable.getValueType()) != 0;
    variable.replaceInitializer(Constant::getNullValue(
        isSized
            ? variable.getValueType()
            : ArrayType::get(Type::getInt8Ty(module.getContext()), on_device::spirVLocalMemory)));
    variable.setLinkage(GlobalValue::InternalLinkage);
    variable.setThreadLocal(true);
  }
}

/// Gives the kernel's name to a function that takes all its parameters in one block.
void addEntry(Function &kernel) {
  Module &module = *kernel.getParent();
  LLVMContext &context = module.getContext();
  const DataLayout &layout = module.getDataLayout();
  IRBuilder<> builder(context);
  Function *entry =
      Function::Create(FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false),
                       GlobalValue::ExternalLinkage, "", module);
  entry->takeName(&kernel);
  kernel.setLinkage(GlobalValue::InternalLinkage);
  builder.SetInsertPoint(BasicBlock::Create(context, "", entry));
  std::vector<std::uint32_t> table{static_cast<std::uint32_t>(kernel.arg_size())};
  SmallVector<Value *> arguments;
  std::uint64_t end = 0;
  for (const llvm::Argument &parameter : kernel.args()) {
    Type *type = parameter.hasByValAttr() ? parameter.getParamByValType() : parameter.getType();
    const Align alignment =
        parameter.hasByValAttr()
            ? std::max(layout.getABITypeAlign(type), parameter.getParamAlign().valueOrOne())
            : layout.getABITypeAlign(type);
    const std::uint64_t size = layout.getTypeAllocSize(type);
    const std::uint64_t offset = alignTo(end, alignment);
    Value *address = builder.CreateConstGEP1_64(builder.getInt8Ty(), entry->getArg(0), offset);
    arguments.push_back(parameter.hasByValAttr()
                            ? builder.CreateAddrSpaceCast(address, parameter.getType())
                            : builder.CreateLoad(type, address));
    table.insert(table.end(),
                 {static_cast<std::uint32_t>(size), static_cast<std::uint32_t>(alignment.value())});
    end = offset + size;
  }
  builder.CreateCall(&kernel, arguments)->setAttributes(kernel.getAttributes());
  builder.CreateRetVoid();
  entry->addParamAttr(0, Attribute::getWithByValType(
                             context, ArrayType::get(builder.getInt8Ty(), std::max(end, 1UL))));
  entry->addParamAttr(0, Attribute::getWithAlignment(context, Align(64)));
  Constant *numbers = ConstantDataArray::get(context, table);
  module.insertGlobalVariable(new GlobalVariable(numbers->getType(), /*isConstant=*/true,
                                                 GlobalValue::ExternalLinkage, numbers,
                                                 "tenureParameters." + entry->getName()));
}

void retarget(Module &module) {
  StripDebugInfo(module);
  module.setTargetTriple(Triple(Target::named("x86_64").triple));
  module.setDataLayout(module.getTargetTriple().computeDataLayout());
  lowerSpirVBuiltIns(module);
  placeVariables(module);
  std::vector<Function *> kernels;
  for (Function &function : module) {
    if (function.hasKernelCallingConv())
      kernels.push_back(&function);
    function.setCallingConv(CallingConv::C);
    for (User *user : function.users())
      if (auto *call = dyn_cast<CallBase>(user))
        call->setCallingConv(CallingConv::C);
  }
  for (Function *kernel : kernels)
    addEntry(*kernel);
}

} // namespace

std::string translateForTheMock(Workspace &workspace, const std::string &spirV) {
  const std::string merged = mergeBuiltInVariables(spirV);
  LLVMContext context;
  const std::unique_ptr<Module> module =
      readModule(workspace.tools.run({findTranslator(workspace.tools),
                                      {"-r", "--spirv-target-env=SPV-IR"},
                                      {&merged, 1},
                                      ".spv",
                                      Errc::InvalidBinary}),
                 context);
  retarget(*module);
  const std::string bitcode = writeModule(*module);
  const Target host = Target::named("x86_64");
  const std::shared_ptr<Toolchain> toolchain = systemToolchain(workspace.settings);
  const std::array objects{workspace.tools.run({"clang",
                                                {"-O1", "-fPIC", "-c", "-Wno-override-module"},
                                                {&bitcode, 1},
                                                ".bc",
                                                Errc::CompileFailure}),
                           toolchain->compile({std::string(spirVSupportSource), {}}, host).code};
  return toolchain->link(objects, host);
}

} // namespace tenure::compiler
