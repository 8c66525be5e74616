#include "command_line.h"

#include "base/text.h"

#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <array>

namespace tenure::compiler {
namespace {

using Names = std::initializer_list<std::string_view>;

bool among(std::string_view word, Names names) { return std::ranges::count(names, word) != 0; }

bool beginsWithOneOf(std::string_view word, Names prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return word.starts_with(prefix); });
}

bool takesValue(std::string_view option) {
  return option.starts_with("-Xsycl-target-") || among(option, {"-o",
                                                                "-x",
                                                                "-I",
                                                                "-D",
                                                                "-U",
                                                                "-include",
                                                                "-include-pch",
                                                                "-imacros",
                                                                "-isystem",
                                                                "-iquote",
                                                                "-idirafter",
                                                                "-isysroot",
                                                                "-iprefix",
                                                                "-iwithprefix",
                                                                "--sysroot",
                                                                "-MF",
                                                                "-MT",
                                                                "-MQ",
                                                                "-MJ",
                                                                "-L",
                                                                "-l",
                                                                "-B",
                                                                "-T",
                                                                "-u",
                                                                "-z",
                                                                "-e",
                                                                "-rpath",
                                                                "-Xlinker",
                                                                "-Xclang",
                                                                "-Xassembler",
                                                                "-Xpreprocessor",
                                                                "-target",
                                                                "-mllvm",
                                                                "--param",
                                                                "-dumpdir",
                                                                "--serialize-diagnostics"});
}

bool isSource(const std::string &path, std::string_view language) {
  if (language != "none")
    return language == "c++";
  return among(llvm::sys::path::extension(path),
               {".cpp", ".cc", ".cxx", ".c++", ".cp", ".C", ".CPP", ".c"});
}

/// `architectures` are those of `--offload-arch`, which is how DPC++ completes a bare triple.
void addTargets(std::vector<Target> &targets, std::string_view name, const Words &architectures) {
  const auto add = [&](const Target &target) {
    if (std::ranges::count(targets, target) == 0)
      targets.push_back(target);
  };
  if (among(name, {"mock", "x86_64", "native_cpu", "spir64_x86_64"}) || name.starts_with("x86_64-"))
    return add(mockTarget());
  if (beginsWithOneOf(name, {"spir64", "spirv64", "intel_gpu_"}))
    return add(Target::named("spirv64"));
  if (const bool nvidia = name == "nvptx64-nvidia-cuda"; nvidia || name == "amdgcn-amd-amdhsa") {
    Words own = architectures;
    std::erase_if(
        own, [&](const std::string &arch) { return !arch.starts_with(nvidia ? "sm_" : "gfx"); });
    if (own.empty() && !nvidia)
      fail(Errc::InvalidArgument, name,
           " needs an architecture: write it as gfxNNN, or add --offload-arch=gfxNNN");
    for (const std::string &arch : own.empty() ? Words{"sm_75"} : own)
      add(Target::named(arch));
    return;
  }
  for (const std::string_view prefix : {"nvidia_gpu_", "amd_gpu_"})
    name.remove_prefix(name.starts_with(prefix) ? prefix.size() : 0);
  add(Target::named(name));
}

Words expanded(std::span<const char *const> arguments) {
  llvm::BumpPtrAllocator memory;
  llvm::SmallVector<const char *> words(arguments.begin(), arguments.end());
  if (llvm::Error error = llvm::cl::ExpansionContext(memory, llvm::cl::TokenizeGNUCommandLine)
                              .expandResponseFiles(words))
    fail(Errc::InvalidArgument, llvm::toString(std::move(error)));
  return {words.begin(), words.end()};
}

} // namespace

Target mockTarget() { return {Target::named("x86_64").triple, std::string(Target::mockArch)}; }

CommandLine::CommandLine(std::span<const char *const> arguments) {
  const Words words = expanded(arguments);
  std::string language = "none";
  Words named;
  Words architectures;
  for (auto next = words.begin(); next != words.end();) {
    Words item{*next++};
    if (takesValue(item[0]) && next == words.end())
      fail(Errc::InvalidArgument, item[0], " needs a value");
    if (takesValue(item[0]))
      item.push_back(*next++);
    const std::string &word = item[0];
    std::string_view value = item.back();
    if (word == "-" || !word.starts_with('-')) {
      items.push_back(
          {isSource(word, language) ? Item::Kind::Source : Item::Kind::Input, item, language});
    } else if (word.starts_with("-o") || word.starts_with("-x")) {
      (word[1] == 'o' ? output.emplace() : language) = value.substr(item.size() == 1 ? 2 : 0);
    } else if (beginsWithOneOf(value, {"--offload-arch=", "--cuda-gpu-arch=", "-fsycl-targets="})) {
      Words &list = takeUntil(value, '=') == "-fsycl-targets" ? named : architectures;
      do
        list.emplace_back(takeUntil(value, ','));
      while (!value.empty());
    } else if (word.starts_with("-fsycl-keep-targets=")) {
      for (takeUntil(value, '='); !value.empty();)
        addTargets(keptTargets, takeUntil(value, ','), {});
    } else if (word == "--instrument") {
      instruments = true;
    } else if (!beginsWithOneOf(word, {"-fsycl", "-fno-sycl-", "-Xsycl-target-", "-sycl-std="})) {
      items.push_back({Item::Kind::Option, item});
    }
  }
  for (const std::string &name : named.empty() ? architectures : named)
    addTargets(targets, name, architectures);
}

bool CommandLine::has(Names options) const {
  return std::ranges::any_of(items,
                             [&](const Item &item) { return among(item.words[0], options); });
}

bool CommandLine::hasPrefix(std::string_view prefix) const {
  return std::ranges::any_of(items,
                             [&](const Item &item) { return item.words[0].starts_with(prefix); });
}

std::optional<std::string> CommandLine::valueOf(std::string_view option) const {
  std::optional<std::string> last;
  for (const Item &item : items)
    if (item.words[0].starts_with(option))
      last = item.words.size() > 1 ? item.words[1] : item.words[0].substr(option.size());
  return last;
}

Words CommandLine::options() const {
  Words words;
  for (const Item &item : items)
    if (item.kind == Item::Kind::Option)
      words += item.words;
  return words;
}

Words CommandLine::optionsWith(Names prefixes) const {
  Words words;
  for (const Item &item : items)
    if (item.kind == Item::Kind::Option && item.words[0] != "-include-pch" &&
        beginsWithOneOf(item.words[0], prefixes))
      words += item.words;
  return words;
}

Words CommandLine::deviceOptions() const {
  // clang-format off
  static constexpr auto features = std::to_array<std::string_view>({
      "access-control", "aligned-", "blocks", "bracket-depth", "char8_t", "clang-abi-compat",
      "constexpr-", "declspec", "dollars-in-identifiers", "enable-matrix", "exceptions",
      "experimental-library", "fast-math", "file-prefix-map", "fp-contract", "gnu-keywords",
      "macro-prefix-map", "ms-extensions", "operator-names", "pack-struct", "rtti", "short-",
      "signed-char", "sized-deallocation", "strict-aliasing", "template-", "unsigned-char", "wrapv"});
  // clang-format on
  Words words = optionsWith({"-D", "-U", "-I", "-i", "-std", "--std", "--sysroot", "--gcc-",
                             "-nostdinc", "-Wno-", "-Wp,-D", "-Wp,-U", "-MD", "-MMD", "-MP", "-MT",
                             "-MQ", "-mms-bitfields", "-mno-ms-bitfields"});
  for (const std::string &option : optionsWith({"-f"})) {
    const std::string_view name =
        std::string_view(option).substr(option.starts_with("-fno-") ? 5 : 2);
    if (std::ranges::any_of(features,
                            [&](std::string_view each) { return name.starts_with(each); }))
      words.push_back(option);
  }
  return words;
}

DebugLevel CommandLine::debugLevel() const {
  DebugLevel level = DebugLevel::None;
  for (const std::string &option : optionsWith({"-g"})) {
    if (among(option, {"-g0", "-ggdb0"}))
      level = DebugLevel::None;
    else if (among(option, {"-g1", "-ggdb1", "-gmlt"}) || option.starts_with("-gline-"))
      level = DebugLevel::Lines;
    else if (among(option, {"-g", "-g2", "-g3", "-gdwarf", "-gfull", "-glldb", "-gmodules"}) ||
             beginsWithOneOf(option, {"-ggdb", "-gdwarf-"}))
      level = DebugLevel::Full;
  }
  return level;
}

} // namespace tenure::compiler
