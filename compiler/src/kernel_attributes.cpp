#include "kernel_attributes.h"

#include "agreement.h"
#include "source_error.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/Regex.h>

namespace tenure::compiler {
namespace {

constexpr const char *honouredAttributes = "reqd_work_group_size|reqd_sub_group_size|device_has";

bool isSystemHeader(std::string_view path, const Words &options) {
  for (std::size_t at = 1; at < options.size(); ++at)
    if (options[at - 1] == "-isystem" && path.starts_with(options[at]))
      return true;
  return path.starts_with("/usr/") || path.find("/include/c++/") != std::string_view::npos;
}

bool isWordCharacter(char letter) { return llvm::isAlnum(letter) || letter == '_'; }

/// The length of the word, number or literal at the start of `text`; else 1.
std::size_t tokenLength(llvm::StringRef text) {
  if (text[0] == '"' || text[0] == '\'') {
    std::size_t end = 1;
    while (end < text.size() && text[end] != text[0])
      end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
  }
  const bool number = llvm::isDigit(text[0]);
  const llvm::StringRef word =
      text.take_while([&](char each) { return isWordCharacter(each) || (number && each == '\''); });
  if (word.ends_with("R") && text.substr(word.size()).starts_with("\"")) {
    const std::string close = concat(")", text.slice(word.size() + 1, text.find('(')).str(), "\"");
    return std::min(text.find(close), text.size() - close.size()) + close.size();
  }
  return std::max<std::size_t>(word.size(), 1);
}

/// Takes the `[[...]]`s at the start of `text`, and returns the annotations that stand for them.
std::string takeAttributes(llvm::StringRef &text) {
  static const llvm::Regex honoured(
      concat("[ :](", honouredAttributes, ")[[:space:]]*\\((.*)\\)[[:space:]]*$"));
  std::string annotations;
  while (text.ltrim().starts_with("[[")) {
    text = text.ltrim().drop_front(2);
    std::string attribute;
    for (int depth = 2; depth > 0 && !text.empty();) {
      const llvm::StringRef token = text.take_front(tokenLength(text));
      text = text.drop_front(token.size());
      if (llvm::SmallVector<llvm::StringRef> parts; depth == 2 && (token == "," || token == "]")) {
        if (honoured.match(attribute, &parts))
          annotations += concat(annotations.empty() ? "" : ", ", "annotate(\"", parts[1].str(),
                                "\"", parts[2].trim().empty() ? "" : ", ", parts[2].str(), ")");
        attribute.clear();
      } else {
        attribute += token;
      }
      depth += llvm::StringRef("([{").contains(token[0]) ? 1 : 0;
      depth -= llvm::StringRef(")]}").contains(token[0]) ? 1 : 0;
    }
  }
  return annotations;
}

/// Where a GNU attribute may stand at the end of `before`. In a lambda that is ahead of its
/// specifiers.
std::size_t placeForAnnotations(llvm::StringRef before) {
  llvm::StringRef rest = before.rtrim();
  while (rest.consume_back("noexcept") || rest.consume_back("mutable") ||
         rest.consume_back("constexpr"))
    rest = rest.rtrim();
  return rest.ends_with(")") ? rest.size() : before.size();
}

/// The functions that `kernel` reaches, through the calls of those for which `follow` holds.
template <class Follow>
llvm::SetVector<const llvm::Function *> calleesOf(const llvm::Function &kernel,
                                                  const Follow &follow) {
  llvm::SetVector<const llvm::Function *> reached;
  reached.insert(&kernel);
  for (std::size_t next = 0; next < reached.size(); ++next) // It grows on the way.
    if (next == 0 || follow(*reached[next]))
      for (const llvm::Instruction &instruction : llvm::instructions(*reached[next]))
        if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
          if (const llvm::Function *callee = call->getCalledFunction())
            reached.insert(callee);
  return reached;
}

/// Whether it is among the functions between a kernel's entry and the user's function object.
bool isOnTheWayIn(const llvm::Function &function) {
  return function.getName().ltrim("_ZNK").starts_with("4sycl6detail");
}

std::vector<std::uint64_t> argumentsOf(const llvm::Constant &annotation) {
  std::vector<std::uint64_t> numbers;
  if (const auto *all =
          llvm::dyn_cast<llvm::GlobalVariable>(annotation.getOperand(4)->stripPointerCasts()))
    while (const auto *number = llvm::dyn_cast_or_null<llvm::ConstantInt>(
               all->getInitializer()->getAggregateElement(static_cast<unsigned>(numbers.size()))))
      numbers.push_back(number->getLimitedValue());
  return numbers;
}

std::map<const llvm::Value *, KernelAttributes> attributesOfFunctions(const llvm::Module &module) {
  std::map<const llvm::Value *, KernelAttributes> found;
  const llvm::GlobalVariable *annotations = module.getNamedGlobal("llvm.global.annotations");
  if (annotations == nullptr)
    return found;
  for (const llvm::Value *operand : annotations->getInitializer()->operands()) {
    const auto &annotation = *llvm::cast<llvm::Constant>(operand);
    llvm::StringRef name;
    llvm::getConstantStringInfo(annotation.getOperand(1)->stripPointerCasts(), name);
    const llvm::Value *function = annotation.getOperand(0)->stripPointerCasts();
    const std::vector<std::uint64_t> numbers = argumentsOf(annotation);
    const bool positive = !numbers.empty() && !llvm::is_contained(numbers, 0);
    if (name == "reqd_work_group_size" && positive && numbers.size() <= 3)
      found[function].groupSize = numbers;
    else if (name == "reqd_sub_group_size" && positive && numbers.size() == 1)
      found[function].subGroupSize = numbers[0];
    else if (name == "device_has" && llvm::all_of(numbers, [](auto each) { return each < 64; }))
      for (const std::uint64_t aspect : numbers)
        found[function].aspects |= std::uint64_t{1} << aspect;
    else if (name.starts_with("reqd_") || name == "device_has")
      throw SourceError("", "the arguments of a kernel attribute ", name.str(), " are not valid");
  }
  return found;
}

} // namespace

IgnoredAttributes ignoredAttributes(std::string_view log, const Words &options) {
  const llvm::Regex warning(
      "^(.*:[0-9]+:[0-9]+): warning: unknown attribute '([a-z_]+::)?([A-Za-z_0-9]+)' ignored");
  const llvm::Regex honoured(concat("^(", honouredAttributes, ")$"));
  IgnoredAttributes ignored;
  while (!log.empty()) {
    const std::string_view line = takeUntil(log, '\n');
    llvm::SmallVector<llvm::StringRef> parts;
    if (!warning.match(line, &parts) || parts[3].ends_with("_hint"))
      continue;
    const llvm::StringRef name = parts[3];
    if (!parts[2].empty() && honoured.match(name))
      ignored.honoured = true;
    else if (name.starts_with("reqd_") || name.ends_with("_group_size") || parts[2] == "sycl::")
      throw SourceError(parts[1].str(), "tenure cannot honour the kernel attribute ",
                        parts[2].str(), name.str());
    else if (!isSystemHeader(line, options))
      ignored.warnings += concat(line, "\n");
  }
  return ignored;
}

std::string withAnnotations(std::string_view source) {
  std::string result;
  for (llvm::StringRef text = source; !text.empty();) {
    const llvm::StringRef start = text;
    std::string annotations;
    if (text.starts_with("[["))
      annotations = takeAttributes(text);
    else
      text = text.drop_front(tokenLength(text));
    if (annotations.empty())
      result += start.drop_back(text.size());
    else if (text.ltrim().starts_with("(")) // Between a function's name and its parameters.
      result += concat("[[using clang: ", annotations, "]]");
    else
      result.insert(placeForAnnotations(result), concat(" __attribute__((", annotations, ")) "));
  }
  return result;
}

AttributesByKernel readAnnotations(const llvm::Module &annotated) {
  const auto ofFunctions = attributesOfFunctions(annotated);
  AttributesByKernel kernels;
  for (const llvm::Function &kernel : annotated) {
    if (!isKernel(kernel))
      continue;
    for (const llvm::Function *callee : calleesOf(kernel, isOnTheWayIn))
      if (const auto found = ofFunctions.find(callee); found != ofFunctions.end())
        kernels.try_emplace(kernel.getName().str(), found->second);
    for (const llvm::Function *callee :
         calleesOf(kernel, [](const llvm::Function &) { return true; }))
      if (const auto found = ofFunctions.find(callee);
          found != ofFunctions.end() && found->second.aspects != 0)
        kernels[kernel.getName().str()].aspects |= found->second.aspects;
  }
  return kernels;
}

std::string applyAttributes(llvm::Module &device, const AttributesByKernel &attributes,
                            const Target &target, std::uint64_t unit) {
  std::string lines;
  for (const llvm::GlobalVariable &variable : device.globals())
    if (variable.getName().ltrim("_ZN").starts_with("4sycl6detail11constantKey"))
      lines +=
          concat("constant ",
                 llvm::cast<llvm::ConstantInt>(variable.getInitializer())->getZExtValue(), "\n");
  for (llvm::Function &kernel : device) {
    if (!isKernel(kernel))
      continue;
    const auto found = attributes.find(kernel.getName().str());
    const bool takesHandler =
        llvm::any_of(calleesOf(kernel,
                               [](const llvm::Function &each) {
                                 return each.getName().starts_with("_ZNK4sycl6detail7Closure");
                               }),
                     [](const llvm::Function *each) {
                       return each->getName().starts_with("_ZNK4sycl6detail11WithHandler");
                     });
    if (found == attributes.end() && !takesHandler)
      continue;
    const KernelAttributes own = found != attributes.end() ? found->second : KernelAttributes();
    // No device has another size, so the runtime refuses such a kernel, whatever its code.
    if (llvm::is_contained({8U, 16U, 32U, 64U}, own.subGroupSize))
      kernel.addFnAttr("tenure-sub-group-size", concat(own.subGroupSize));
    std::vector<std::uint64_t> axes(own.groupSize.rbegin(), own.groupSize.rend());
    axes.resize(3, axes.empty() ? 0 : 1);
    lines += concat("kernel ", kernel.getName().str(), " ", unit, " ",
                    target.family() == Family::X86 ? "x86_64" : target.name(), " ",
                    own.groupSize.size(), " ", axes[0], " ", axes[1], " ", axes[2], " ",
                    own.subGroupSize, " ", own.aspects, "\n");
  }
  return lines;
}

} // namespace tenure::compiler
