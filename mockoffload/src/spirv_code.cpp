// SPIR-V images, which `tenure-c++` translates into x86-64 ones.
#include "code.h"
#include "shared_file.h"
#include "tenure/fat_binary.h"
#include "tenure/mock/memory_file.h"
#include "tenure/work_item.h"

#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <spawn.h>
#include <sstream>
#include <sys/wait.h>

namespace tenure::mock {
namespace {

std::string contentsOf(const std::string &path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

/// In the `bin` of the tree that has this library or the runtime, or else on the PATH.
std::string compilerPath() {
  Dl_info library{};
  dladdr(reinterpret_cast<void *>(&formatOf), &library);
  std::error_code ignored;
  const auto folder = std::filesystem::canonical(library.dli_fname, ignored).parent_path();
  for (const char *up : {"../bin", "../../../bin"})
    if (const auto path = folder / up / "tenure-c++"; access(path.c_str(), X_OK) == 0)
      return path;
  return "tenure-c++";
}

/// Throws, with what the compiler said. The program may reap the child itself, so only the output
/// tells whether it worked.
std::string translate(std::string_view module) {
  const MemoryFile input(module);
  const MemoryFile output("");
  const MemoryFile log("");
  std::array<std::string, 4> words{compilerPath(), "--spirv-to-mock", input.path(), output.path()};
  const std::array<char *, 5> arguments{words[0].data(), words[1].data(), words[2].data(),
                                        words[3].data(), nullptr};
  // Whatever checks or schedules this process has no business in the compiler.
  std::vector<char *> environment;
  for (char **variable = environ; variable != nullptr && *variable != nullptr; ++variable)
    if (const std::string_view text = *variable;
        !text.starts_with("LD_PRELOAD=") && !text.starts_with("LD_AUDIT="))
      environment.push_back(*variable);
  environment.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.path().c_str(), O_WRONLY, 0);
  pid_t child = 0;
  const int failure =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0)
    throw Error(Errc::ToolNotFound, "SPIR-V needs tenure-c++ on the PATH");
  TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  std::string image = contentsOf(output.path());
  if (image.empty()) {
    const std::string said = contentsOf(log.path());
    throw Error(Errc::CompileFailure, said.substr(0, said.find_last_not_of('\n') + 1));
  }
  return image;
}

/// The runs of one `tenure` command share their translations, in its temporary folder. A file has
/// the module, and then its image.
std::string translateOnce(std::string_view module) {
  const char *folder = std::getenv("TENURE_RUN_TRANSLATIONS");
  if (folder == nullptr)
    return translate(module);
  const std::string path =
      std::string(folder) + "/spirv-" + std::to_string(std::hash<std::string_view>()(module));
  if (const std::string kept = contentsOf(path);
      kept.starts_with(module) && formatOf(kept.substr(module.size())) == ImageFormat::Elf)
    return kept.substr(module.size());
  std::string image = translate(module);
  writeSharedFile(path, std::string(module) + image);
  return image;
}

class SpirVCode final : public Code {
public:
  explicit SpirVCode(std::string_view image)
      : native_(loadNative(image, on_device::MockGroup::lanes)) {}

  Kernel kernel(const char *name) override {
    const std::span<std::byte> table = global(("tenureParameters." + std::string(name)).c_str());
    if (table.empty())
      return {};
    // A count, and then each parameter.
    const std::span parameters(
        reinterpret_cast<const Parameter *>(table.data() + sizeof(std::uint32_t)),
        table.size() / sizeof(Parameter));
    return [parameters,
            kernel = native_->kernel(name)](Launch launch) -> Result<std::function<void()>> {
      std::vector<Argument> arguments(launch.arguments.begin(), launch.arguments.end());
      if (!fit(arguments, parameters))
        return Status{Errc::InvalidArgument, "the arguments are not those that the kernel takes"};
      launch.arguments = arguments;
      return kernel(launch);
    };
  }

  std::span<std::byte> global(const char *name) override { return native_->global(name); }

private:
  struct Parameter {
    std::uint32_t size, alignment;
  };

  /// Aligns arguments that come one for each parameter. Any others are the bytes of one struct.
  static bool fit(std::vector<Argument> &arguments, std::span<const Parameter> parameters) {
    std::size_t needed = 0;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const auto [size, alignment] = parameters[i];
      needed = ((needed + alignment - 1) & -std::size_t{alignment}) + size;
      if (arguments.size() == parameters.size() && arguments[i].size == size)
        arguments[i].alignment = alignment;
    }
    return pack(arguments).size() >= needed;
  }

  std::unique_ptr<Code> native_;
};

} // namespace

std::unique_ptr<Code> loadSpirV(std::string_view module) {
  if (spirVKernels(module).empty())
    return loadGpuCode(module, "the module has no kernel");
  std::string image;
  try {
    image = translateOnce(module);
  } catch (const Error &error) {
    return loadGpuCode(module, error.what());
  }
  return std::make_unique<SpirVCode>(image);
}

} // namespace tenure::mock
