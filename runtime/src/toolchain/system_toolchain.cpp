#include "base/text.h"
#include "tenure/toolchain.h"
#include "tenure/work_item.h" // ccache does not see that `#embed` reads it.
#include "toolchain/clang.h"
#include "toolchain/entry_points.h"
#include "toolchain/tools.h"

namespace tenure {
namespace {

using toolchain::Job;
using Words = std::vector<std::string>;

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc23-extensions"
constexpr char workItems[] = {
#embed "../../include/tenure/work_item.h"
};
#pragma clang diagnostic pop

// Exports are weak, so that a linker takes the first of two definitions.
constexpr std::string_view prelude = R"(
namespace tenure_device {
template <class Body>
[[clang::sycl_kernel_entry_point(Body)]] void enter(Body body) { body(); }
}
#define TENURE_KERNEL(name, ...)                                                                   \
  struct name { __VA_ARGS__ void operator()() const; };                                            \
  template void tenure_device::enter(name);                                                        \
  inline void name::operator()() const
#define TENURE_IMPORT extern "C" [[clang::sycl_external]]
#define TENURE_EXPORT TENURE_IMPORT __attribute__((weak, noinline))
#define TENURE_GLOBAL(type, name, ...)                                                             \
  extern "C" { __attribute__((visibility("protected"))) type name{__VA_ARGS__}; }                  \
  TENURE_EXPORT void *tenure_address_of_##name() { return &name; }                                 \
  static_assert(true)
#line 1 "source"
)";

class SystemToolchain final : public Toolchain {
public:
  explicit SystemToolchain(const Settings &settings) : tools_(settings) {}

  DeviceObject compile(const Source &source, const Target &target) override {
    const std::array text{
        concat(std::string_view(workItems, sizeof workItems), prelude, source.text)};
    Job job{"clang++", toolchain::deviceOptions(target), text, ".cpp", Errc::CompileFailure};
    job.arguments.insert(job.arguments.end(), {"-std=c++20", toolchain::outputOption(target)});
    job.arguments.insert(job.arguments.end(), source.options.begin(), source.options.end());
    const bool mayInclude = source.text.find('#') != std::string::npos || !source.options.empty();
    if (tools_.caches() && mayInclude)
      job.dependsOn = preprocessed(job);
    std::string code = tools_.run(job);
    if (target.family() == Family::Nvidia)
      code = assemble(code, target);
    std::vector<std::string> kernels = toolchain::entryPoints(code);
    return {std::move(code), std::move(kernels)};
  }

  std::string link(std::span<const std::string> objects, const Target &target) override {
    const auto run = [&](const char *tool, Words arguments, std::string_view extension) {
      return tools_.run({tool, std::move(arguments), objects, extension, Errc::LinkFailure});
    };
    switch (target.family()) {
    case Family::X86: // What is left undefined is found in the C library, or reported, on loading.
      return run("ld.lld", {"-shared", "-Bsymbolic", "--allow-multiple-definition"}, ".o");
    case Family::Amd:
      return run("ld.lld", {"-shared", "--no-undefined", "--allow-multiple-definition"}, ".o");
    case Family::Nvidia: {
      Words cubins(objects.begin(), objects.end());
      for (std::string &code : cubins)
        if (formatOf(code) == ImageFormat::Ptx) // It was built where there was no ptxas.
          code = assemble(code, target);
      return tools_.run({"nvlink", {"-arch=" + target.arch}, cubins, ".cubin", Errc::LinkFailure});
    }
    case Family::SpirV: // A program would lose the linkage names of its globals.
      return run("spirv-link", {"--create-library"}, ".spv");
    case Family::Unknown:
      break;
    }
    fail(Errc::Unsupported, "cannot link for ", target.name());
  }

private:
  std::string assemble(const std::string &ptx, const Target &target) const {
    return tools_.run(
        {"ptxas", {"-arch=" + target.arch, "-c"}, {&ptx, 1}, ".ptx", Errc::AssembleFailure});
  }

  /// The text with its headers in it, so that the disk cache notices when one changes.
  std::string preprocessed(Job job) const {
    job.arguments.insert(job.arguments.end(), {"-E", "-P"});
    job.dependsOn.reset();
    return tools_.run(job);
  }

  toolchain::Tools tools_;
};

} // namespace

std::string kernelSymbol(std::string_view name) { return concat("_ZTS", name.size(), name); }

std::shared_ptr<Toolchain> systemToolchain(const Settings &settings) {
  return std::make_shared<SystemToolchain>(settings);
}

std::string wrapInSharedLibrary(std::string_view container, const Settings &settings) {
  const std::array text{toolchain::registrationSource(container)};
  return toolchain::Tools(settings).run({"clang",
                                         {"-O1", "-fPIC", "-shared", "-nostdlib", "-fuse-ld=lld"},
                                         text,
                                         ".c",
                                         Errc::CompileFailure});
}

} // namespace tenure
