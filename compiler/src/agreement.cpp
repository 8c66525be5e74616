#include "agreement.h"

#include "captures.h"
#include "command_line.h"
#include "source_error.h"
#include "tenure/device_code.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/Support/Regex.h>

namespace tenure::compiler {
namespace {

constexpr const char *sourceAttribute = "tenure-source";

const llvm::DICompositeType *classArgument(llvm::DITemplateParameterArray parameters,
                                           llvm::StringRef name) {
  for (const llvm::DITemplateParameter *parameter : parameters)
    if (parameter->getName() == name)
      return llvm::dyn_cast_or_null<llvm::DICompositeType>(parameter->getType());
  return nullptr;
}

/// A kernel as the host launches it.
struct HostKernel {
  llvm::StringRef name;
  const llvm::DICompositeType *body;
};

/// One for each static `site` of a `sycl::detail::siteOf<Name, Body>`.
std::vector<HostKernel> kernelsLaunchedBy(const llvm::Module &host) {
  std::vector<HostKernel> kernels;
  for (const llvm::GlobalVariable &site : host.globals()) {
    if (!site.getName().starts_with("_ZZN4sycl6detail6siteOf") || !site.hasInitializer())
      continue;
    llvm::SmallVector<llvm::DIGlobalVariableExpression *, 1> described;
    site.getDebugInfo(described);
    if (described.empty())
      continue;
    const auto *function =
        llvm::cast<llvm::DILocalScope>(described[0]->getVariable()->getScope())->getSubprogram();
    HostKernel kernel{{}, classArgument(function->getTemplateParams(), "Body")};
    if (kernel.body != nullptr &&
        llvm::getConstantStringInfo(site.getInitializer()->getAggregateElement(0U), kernel.name))
      kernels.push_back(kernel);
  }
  return kernels;
}

/// The `Body` of the kernel's `sycl::detail::Closure`.
const llvm::DICompositeType *bodyOf(const llvm::Function &kernel) {
  for (const llvm::Instruction &instruction : kernel.getEntryBlock())
    for (const llvm::DbgVariableRecord &record :
         llvm::filterDbgVars(instruction.getDbgRecordRange()))
      if (const auto *closure =
              llvm::dyn_cast<llvm::DICompositeType>(record.getVariable()->getType()))
        return classArgument(closure->getTemplateParams(), "Body");
  return nullptr;
}

/// The name of a body has its function object's, and a lambda's is its file, line and column. The
/// passes may spell the file's folder differently.
std::string identityOf(const llvm::DICompositeType &body) {
  const llvm::Regex folder(" at [^:]*/");
  std::string name = body.getName().str();
  while (folder.match(name))
    name = folder.sub(" at ", name);
  return name;
}

} // namespace

void checkKernelsAgree(const llvm::Module &host, llvm::Module &device, const Target &target) {
  for (llvm::Function &function : device)
    if (const llvm::DICompositeType *body = isKernel(function) ? bodyOf(function) : nullptr) {
      function.addFnAttr(sourceAttribute, locationOf(functionObjectOf(body)));
      checkCaptures(*body);
      std::vector<std::uint64_t> offsets;
      if (body->getSizeInBits() / 8 <= on_device::largestBody)
        findPointers(body, 0, offsets);
      else // The closure has only the address of a copy.
        offsets.push_back(0);
      std::string list;
      for (const std::uint64_t offset : offsets)
        list += concat(offset, ",");
      function.addFnAttr(pointersAttribute, list);
    }
  for (const auto &[name, body] : kernelsLaunchedBy(host)) {
    const std::string location = locationOf(functionObjectOf(body));
    const llvm::Function *kernel = device.getFunction(name);
    const llvm::DICompositeType *onDevice =
        kernel != nullptr && isKernel(*kernel) ? bodyOf(*kernel) : nullptr;
    if (onDevice == nullptr || identityOf(*onDevice) != identityOf(*body))
      throw SourceError(
          location, "the device code for ", nameOf(target),
          onDevice == nullptr
              ? " does not have this kernel"
              : " has another kernel under this one's name, at " + sourceOf(*kernel),
          ". The host and the device must see the same launches, and the same lambdas "
          "before an unnamed kernel: name the kernel, or look for an #if");
    if (const auto difference = compareLayouts(body, onDevice))
      throw SourceError(location, "in what this kernel captures, ",
                        difference->member.empty() ? "the whole" : "'" + difference->member + "'",
                        " ", difference->text, " (", nameOf(target), ")");
  }
}

std::string sourceOf(const llvm::Function &kernel) {
  return kernel.getFnAttribute(sourceAttribute).getValueAsString().str();
}

std::string describeKernel(const llvm::Function &kernel) {
  // A kernel's symbol is that of the type information of its name. One that is private to a source
  // has a number after that.
  const std::string symbol = llvm::Regex("_[0-9]{10,}$").sub("", kernel.getName());
  const std::string demangled = llvm::demangle(symbol);
  llvm::StringRef name = demangled;
  name.consume_front("typeinfo name for ");
  // A name that is declared in a lambda begins with all the functions around it.
  if (const std::size_t scope = name.rfind(") const::");
      scope < name.find('<') && !name.starts_with("sycl::"))
    name = name.drop_front(scope + std::strlen(") const::"));
  const std::string source = sourceOf(kernel);
  if (source.empty())
    return concat("kernel ", name.str());
  return name.starts_with("sycl::detail::") ? concat("the kernel at ", source)
                                            : concat("kernel ", name.str(), " at ", source);
}

} // namespace tenure::compiler
