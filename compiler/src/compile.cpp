// One source: a host pass and, beside it, a device pass for each target.
#include "base/text.h"
#include "device_object.h"
#include "host_file.h"
#include "kernel_attributes.h"
#include "lowering.h"
#include "steps.h"
#include "tenure/device_code.h"
#include "tenure/fat_binary.h"
#include "tenure/offload.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/xxhash.h>

#include <csignal>
#include <filesystem>
#include <list>
#include <map>
#include <unistd.h>

namespace tenure::compiler {
namespace {

/// The mock, and this machine's GPUs.
std::vector<Target> defaultTargets(const Settings &settings) {
  std::vector<Target> targets{mockTarget()};
  // Starting liboffload takes as long as a small compile, so first see whether it can find
  // anything.
  if (std::ranges::none_of(std::array{"/dev/nvidiactl", "/dev/kfd", "/dev/dri", "/dev/dxg"},
                           [](const char *path) { return access(path, F_OK) == 0; }) &&
      settings.liboffload.empty())
    return targets;
  try {
    const std::shared_ptr<Offload> offload = startLiboffload(settings.liboffload);
    for (const DeviceInfo &device : offload->devices().value) {
      const bool known = !device.target.arch.empty() || device.target.family() == Family::SpirV;
      if (known && std::ranges::count(targets, device.target) == 0)
        targets.push_back(device.target);
    }
    std::ignore = offload->shutDown();
  } catch (const Error &error) {
    if (error.code() != Errc::Unavailable)
      throw;
  }
  return targets;
}

/// clang looks for no C++ library when the target is a GPU.
Words systemIncludes(Workspace &workspace, const CommandLine &line) {
  Words arguments{"-x", "c++", "-fsyntax-only", "-v", "/dev/null"};
  arguments += line.optionsWith({"--gcc-", "--sysroot", "-stdlib", "-nostdinc"});
  const std::string log = workspace.outputOf("clang++", arguments);
  std::string_view text = log;
  text.remove_prefix(std::min(text.find("#include <...>"), text.size())); // -nostdinc has none.
  Words words;
  for (takeUntil(text, '\n'); text.starts_with(' ');)
    words += {"-isystem", std::string(takeUntil(text, '\n').substr(1))};
  return words;
}

/// Options such as -mavx2 and -fopenmp cannot go to a device pass, but headers choose layouts by
/// the macros that they define. Returns the -U and -D options that give a device pass the same
/// macros.
Words hostMacros(Workspace &workspace, const CommandLine &line) {
  const auto macrosWith = [&](Words options) {
    options += line.optionsWith({"-std="});
    options += {"-w", "-Qunused-arguments", "-E", "-dM", "-x", "c++", "/dev/null"};
    const std::string output = workspace.outputOf("clang++", options);
    std::map<std::string, std::string> macros;
    for (std::string_view text = output; !text.empty();)
      if (std::string_view definition = takeUntil(text, '\n');
          takeUntil(definition, ' ') == "#define") {
        std::string &value = macros[std::string(takeUntil(definition, ' '))];
        value = definition;
      }
    return macros;
  };
  const Words ofHost = line.optionsWith({"-f", "-m", "-pthread"});
  Words ofDevice = ofHost;
  std::erase_if(ofDevice, [passed = line.deviceOptions()](const std::string &option) {
    return !llvm::is_contained(passed, option);
  });
  if (ofHost == ofDevice)
    return {};
  const auto wanted = macrosWith(ofHost);
  const auto given = macrosWith(ofDevice);
  Words words;
  for (const auto &macro : given)
    if (!llvm::is_contained(wanted, macro))
      words.push_back("-U" + macro.first);
  for (const auto &macro : wanted)
    if (!llvm::is_contained(given, macro))
      words.push_back(concat("-D", macro.first, "=", macro.second));
  return words;
}

/// Every pass describes its types, for `checkKernelsAgree`.
Words describeTypes() {
  return {"-Xclang", "-debug-info-kind=standalone", "-gno-simple-template-names"};
}

bool isForDebugger(const CommandLine &line, const Target &target) {
  return target.family() == Family::X86 && line.debugLevel() == DebugLevel::Full &&
         !line.instruments;
}

/// Runs the host pass. Returns the path of its module, which is saved only if the source uses SYCL.
std::string runHostPass(Workspace &workspace, const CommandLine &line, Words words) {
  std::string module = workspace.path(".bc");
  // These read the debug information, though they put none in the object.
  const bool needsLocations =
      !line.optionsWith({"--coverage", "-ftest-coverage", "-fprofile-arcs", "-fprofile-sample-use",
                         "-fauto-profile", "-Rpass", "-fsave-optimization-record"})
           .empty();
  const DebugLevel level = needsLocations ? DebugLevel::Full : line.debugLevel();
  words += describeTypes();
  words += {"-fpass-plugin=" + workspace.root + "/lib/libtenure-host-plugin.so"};
  workspace.run("clang++", words,
                {concat(hostModuleVariable, "=", module),
                 concat(debugLevelVariable, "=", std::string(1, static_cast<char>(level)))});
  return module;
}

struct DevicePass {
  Target target;
  std::string bitcode, dependencies;
  /// All but the source, the output, and those for debug information.
  Words options;
  Workspace::Process process;
};

/// Optimisation waits for the link, where the whole of the device code is known.
DevicePass startDevicePass(Workspace &workspace, const CommandLine &line, const Target &target,
                           const Words &common) {
  DevicePass pass{target, workspace.path(".bc"), workspace.path(".d"), {}, {}};
  static const Words macros = hostMacros(workspace, line);
  Words words = macros;
  words += line.deviceOptions();
  words += toolchain::deviceOptions(target);
  words += {"-isystem",
            workspace.root + "/include",
            "-c",
            "-emit-llvm",
            "-Xclang",
            "-disable-llvm-passes",
            "-U_FORTIFY_SOURCE",
            "-MF",
            pass.dependencies};
  // For `ignoredAttributes`. The host pass gives the user all other warnings.
  words += {"-Qunused-arguments", "-Wno-everything", "-Wunknown-attributes", "-Wsystem-headers"};
  // No device has the C library's complex functions, so std::complex uses its own formulas.
  words += {"-fcomplex-arithmetic=improved", "-D_GLIBCXX_USE_C99_COMPLEX=0"};
  if (target.family() == Family::X86) {
    words += line.optionsWith({"-m"}); // The mock runs on the host's processor.
    words += {"-fno-math-errno", "-g"};
    if (const Words sanitizers = line.optionsWith({"-fsanitize", "-fno-sanitize"});
        !sanitizers.empty()) {
      words += sanitizers;
      words += {"-fno-sanitize=vptr,function,thread,memory,fuzzer,fuzzer-no-link"};
    }
    if (isForDebugger(line, target) && line.valueOf("-O").value_or("0") == "0")
      words += {"-O0"};
  } else { // With errno, each function of <cmath> stays a call that the link can redirect.
    static const Words includes = systemIncludes(workspace, line);
    words += includes;
    words += {"-fmath-errno"};
  }
  pass.options = words;
  words += describeTypes();
  words += common;
  words += {"-o", pass.bitcode};
  pass.process = workspace.start("clang++", words, /*quiet=*/true);
  return pass;
}

AttributesByKernel evaluateAttributes(Workspace &workspace, const DevicePass &pass,
                                      const Words &common) {
  const std::string preprocessed = workspace.path(".ii");
  Words words = pass.options;
  words += common;
  workspace.outputOf("clang++", words += {"-E", "-P", "-o", preprocessed});
  const std::string annotated =
      workspace.write(".ii", withAnnotations(toolchain::contents(preprocessed)));
  const std::string bitcode = workspace.path(".bc");
  words = pass.options;
  workspace.outputOf("clang++", words += {"-g0", "-w", annotated, "-o", bitcode});
  llvm::LLVMContext context;
  return readAnnotations(*readModule(toolchain::contents(bitcode), context));
}

/// The options with which `llvm-objcopy` adds an `on_device::NeedsNote`. A linker keeps every note.
Words addingNeeds(Workspace &workspace, std::string lines) {
  if (lines.empty())
    return {};
  lines.resize((lines.size() + 3) / 4 * 4, '\n');
  const on_device::NeedsNote note{.size = static_cast<std::uint32_t>(lines.size())};
  lines.insert(0, reinterpret_cast<const char *>(&note), sizeof note);
  return {"--add-section=tenure_needs=" + workspace.write(".bin", lines),
          "--set-section-type=tenure_needs=7", "--set-section-flags=tenure_needs=alloc,readonly",
          "--set-section-alignment=tenure_needs=4"};
}

} // namespace

Words hostOptions(const Workspace &workspace, const CommandLine &line) {
  Words words{"-Qunused-arguments", "-Xclang", "-fsycl-is-host", "-isystem",
              workspace.root + "/include"};
  if (line.instruments)
    words += {"-Xclang", "-fsanitize=thread"};
  return words;
}

void compile(Workspace &workspace, const CommandLine &line, const CommandLine::Item &source,
             const std::string &object, const std::string &product) {
  std::string file = source.words[0];
  if (file == "-") // Each pass reads it.
    file = workspace.write(".cpp", toolchain::contents("/dev/stdin"));
  std::string identity = std::filesystem::absolute(file);
  for (const std::string &word : line.deviceOptions())
    identity += word;
  const std::uint64_t unit = llvm::xxh3_64bits(identity);
  Words common{concat("-DTENURE_UNIT=", unit, "U")};
  const bool listsDependencies = line.has({"-MD", "-MMD"});
  if (listsDependencies && !line.hasPrefix("-MT") && !line.hasPrefix("-MQ"))
    common += {"-MQ", product};
  common += {"-x", "c++", file};
  const std::string dependencies =
      line.valueOf("-MF").value_or(std::filesystem::path(product).replace_extension(".d"));

  Words words = line.options();
  words += hostOptions(workspace, line);
  // Device code travels in a section, and LLVM's own object files have none.
  words += {"-fno-lto", "-MF", dependencies, "-c", "-o", object};
  words += common;
  static const std::vector<Target> targets =
      line.targets.empty() ? defaultTargets(workspace.settings) : line.targets;
  std::list<DevicePass> running;
  const llvm::scope_exit stopTheRest([&] {
    for (const DevicePass &pass : running) {
      kill(pass.process.info.Pid, SIGKILL);
      Workspace::wait(pass.process);
    }
  });
  running.push_back(startDevicePass(workspace, line, targets.front(), common));
  // The host pass speaks first, and a device pass only if it alone fails: so an error shows once.
  const std::string hostModule = runHostPass(workspace, line, std::move(words));
  if (!sectionOf(object, syclSection))
    return;

  llvm::scope_exit removeObject([&] { std::remove(object.c_str()); });
  for (const Target &target : std::span(targets).subspan(1))
    running.push_back(startDevicePass(workspace, line, target, common));
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> host = readModule(toolchain::contents(hostModule), context);
  FatBinary binary;
  std::list<std::string> code;
  std::string needs;
  while (!running.empty()) {
    const DevicePass pass = std::move(running.front());
    running.pop_front();
    if (const int status = Workspace::wait(pass.process); status != 0)
      Workspace::conclude(pass.process, status);
    const IgnoredAttributes ignored =
        ignoredAttributes(toolchain::contents(pass.process.log), pass.options);
    if (code.empty() && !line.has({"-w", "-Wno-unknown-attributes", "-Wno-attributes"}))
      std::fputs(ignored.warnings.c_str(), stderr);
    llvm::LLVMContext ofDevice;
    const auto device = readModule(toolchain::contents(pass.bitcode), ofDevice);
    finishDeviceObject(*device, *host, pass.target, isForDebugger(line, pass.target));
    needs += applyAttributes(*device,
                             ignored.honoured ? evaluateAttributes(workspace, pass, common)
                                              : AttributesByKernel(),
                             pass.target, unit);
    code.push_back(writeModule(*device));
    binary.images.push_back({.target = pass.target, .code = code.back()});
    if (listsDependencies) // A device pass may include other headers.
      toolchain::writeFile(dependencies, toolchain::contents(dependencies) +
                                             toolchain::contents(pass.dependencies));
  }
  Words sections = addingNeeds(workspace, std::move(needs));
  workspace.run("llvm-objcopy",
                sections +=
                {concat("--add-section=", bitcodeSection, "=",
                        workspace.write(".bin", writeContainer(binary))),
                 concat("--set-section-alignment=", bitcodeSection, "=8"), "--", object});
  removeObject.release();
}

} // namespace tenure::compiler
