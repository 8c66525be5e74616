// The host's linker runs first, to learn which objects go in: it gathers their bitcode into one
// section. If there is any, the link is done again with the fat binary that it gives.
#include "base/text.h"
#include "device_link.h"
#include "host_file.h"
#include "steps.h"
#include "tenure/toolchain.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>

#include <dlfcn.h>
#include <list>
#include <set>

namespace tenure::compiler {
namespace {

/// The bitcode of the objects, linked for each of its targets.
std::vector<LinkedImage> linkEachTarget(std::string_view section, std::span<const Target> kept,
                                        bool exporting, bool instruments) {
  const FatBinary objects = readContainer(section);
  std::vector<Target> targets;
  for (const DeviceImage &image : objects.images)
    if (std::ranges::count(targets, image.target) == 0)
      targets.push_back(image.target);
  for (const Target &target : kept)
    if (std::ranges::count(targets, target) == 0)
      fail(Errc::InvalidArgument, "-fsycl-keep-targets names ", nameOf(target),
           ", but no object has code for that");
  std::vector<LinkedImage> images;
  for (const Target &target : kept.empty() ? targets : kept) {
    std::vector<std::string_view> bitcode;
    for (const DeviceImage &image : objects.images)
      if (image.target == target)
        bitcode.push_back(image.code);
    std::ranges::move(linkDevice(bitcode, target, exporting, instruments),
                      std::back_inserter(images));
  }
  return images;
}

/// One image; or for NVIDIA, machine code and the PTX from which a later GPU builds its own.
std::vector<std::string> generate(const Workspace &workspace, const LinkedImage &linked) {
  const Target &target = linked.image.target;
  const bool object = !linked.image.imports.empty() || !linked.image.exports.empty();
  Words options = toolchain::targetOptions(target);
  options += {"-O3", "-w", toolchain::outputOption(target)};
  if (linked.needsAsan) // It would put its padding into the size of a device global.
    options += {"-fsanitize=address", "-mllvm", "-asan-globals=0"};
  if (target.family() == Family::SpirV) // Each is used only by code that needs it.
    options +=
        {"-mllvm",
         "--spirv-ext=+SPV_EXT_shader_atomic_float_add,+SPV_EXT_shader_atomic_float_min_max"};
  const std::array code{workspace.tools.run(
      {"clang", options, std::span(&linked.bitcode, 1), ".bc", Errc::CompileFailure})};
  if (target.family() != Family::Nvidia)
    return {object || target.family() == Family::SpirV
                ? code[0]
                : systemToolchain(workspace.settings)->link(code, target)};
  try {
    Words words{"-arch=" + target.arch};
    if (object)
      return {workspace.tools.run({"ptxas", words += {"-c"}, code, ".ptx", Errc::AssembleFailure})};
    return {workspace.tools.run({"ptxas", words, code, ".ptx", Errc::AssembleFailure}), code[0]};
  } catch (const Error &error) {
    if (error.code() != Errc::ToolNotFound)
      throw;
    return {code[0]};
  }
}

std::string fatBinaryOf(const Workspace &workspace, const std::vector<LinkedImage> &images) {
  FatBinary binary;
  std::list<std::string> kept;
  for (const LinkedImage &linked : images)
    for (std::string &code : generate(workspace, linked))
      binary.images.emplace_back(linked.image).code = kept.emplace_back(std::move(code));
  return writeContainer(binary);
}

/// The loader never unloads a library to which a lasting one has bound a symbol. So a library
/// keeps to itself its copies of SYCL's inline functions, and of what the C++ library has too.
std::string versionScriptFor(const std::string &library) {
  std::string script = "{ local: _ZN4sycl*; _ZNK4sycl*; _ZZN4sycl*; _ZZNK4sycl*;\n";
  for (const std::string &name : weakExportsOf(library))
    if (name.starts_with("_Z") && name.find("St") != std::string::npos &&
        dlsym(RTLD_DEFAULT, name.c_str()) != nullptr)
      script += name + ";\n";
  return script + "};\n";
}

} // namespace

void link(Workspace &workspace, const CommandLine &line, Words arguments) {
  const std::string output = line.output.value_or("a.out");
  const std::string libraries = workspace.root + "/lib";
  arguments.insert(arguments.begin(), {"-Qunused-arguments", "-fuse-ld=lld", "-o", output});
  if (line.has({"-r"})) // The bitcode stays in the object, for the link that takes that.
    return workspace.run("clang++", arguments);
  if (!line.has({"-static", "-static-pie"}))
    arguments += {"-Wl,--push-state,--as-needed",
                  libraries + "/libtenure.so",
                  "-Wl,--pop-state",
                  "-Xlinker",
                  "-rpath",
                  "-Xlinker",
                  libraries};
  if (line.instruments)
    arguments += {libraries + "/libtenure-instrument.so", "-Wl,-z,now"};
  const bool shared = line.has({"-shared"});
  if (shared) // Or it would run, and keep loaded, the code of a library that has the same names.
    arguments.insert(arguments.begin(), "-Wl,-Bsymbolic-functions");
  const bool exporting = shared || line.has({"-rdynamic", "-Wl,--export-dynamic", "-Wl,-E"});

  llvm::scope_exit removeOutput([&] {
    if (llvm::sys::fs::is_regular_file(output))
      std::remove(output.c_str());
  });
  std::vector<LinkedImage> images;
  std::set<std::string> asked;
  for (bool again = true; again;) {
    const Workspace::Process process = workspace.start("clang++", arguments, /*quiet=*/true);
    const int status = Workspace::wait(process);
    const std::optional<std::string> section =
        status == 0 ? sectionOf(output, bitcodeSection) : std::nullopt;
    if (!section) {
      removeOutput.release();
      return Workspace::conclude(process, status);
    }
    images = linkEachTarget(*section, line.keptTargets, exporting, line.instruments);
    // A function that only device code calls has a host twin, which pulls it out of an archive.
    again = false;
    for (const LinkedImage &linked : images)
      for (const std::string &name : linked.image.imports)
        if (asked.insert(name).second) {
          arguments += {"-u", name};
          again = true;
        }
  }

  arguments += {"-T", workspace.write(".ld", concat("SECTIONS { /DISCARD/ : { *(", bitcodeSection,
                                                    ") } } INSERT AFTER .text;\n"))};
  if (shared && std::ranges::none_of(arguments, [](const std::string &word) {
        return word.find("-version-script") != std::string::npos;
      }))
    arguments +=
        {"-Xlinker", "--version-script=" + workspace.write(".map", versionScriptFor(output))};
  if (!images.empty()) {
    const std::array source{toolchain::registrationSource(fatBinaryOf(workspace, images))};
    arguments += {workspace.write(
        ".o", workspace.tools.run(
                  {"clang", {"-O1", "-fPIC", "-c"}, source, ".c", Errc::CompileFailure}))};
  }
  workspace.run("clang++", arguments);
  removeOutput.release();
}

} // namespace tenure::compiler
