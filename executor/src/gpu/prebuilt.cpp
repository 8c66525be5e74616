#include "tenure/executor/prebuilt.h"

#include "tenure/error.h"
#include "tenure/models/probe.h"

#include <fmt/core.h>

#include <cstring>
#include <fstream>
#include <sstream>

namespace tenure::executor {
namespace {

namespace fs = std::filesystem;

std::string contents(const fs::path &path) {
  std::ostringstream bytes;
  if (!(bytes << std::ifstream(path, std::ios::binary).rdbuf()))
    throw Error(Errc::Unavailable, "cannot read " + path.string());
  return std::move(bytes).str();
}

} // namespace

fs::path libraryFolder() {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib";
}

fs::path DeviceCode::file(const Target &target) const {
  return libraryFolder() / "kernels" / target.name() /
         fmt::format("{}-{:08x}", name, model::probe::tag(source));
}

std::string DeviceCode::compile(const Target &target, const Settings &settings) const {
  const auto tools = systemToolchain(settings);
  const std::array object{tools->compile({source, {}}, target).code};
  return linked ? tools->link(object, target) : object[0];
}

std::string DeviceCode::get(const Target &target, const Settings &settings) const {
  try {
    return fs::exists(file(target)) ? contents(file(target)) : compile(target, settings);
  } catch (const Error &error) {
    if (error.code() != Errc::ToolNotFound)
      throw;
    throw Error(error.code(),
                fmt::format("there are no kernels for {0} (./run bundle --targets {0}), and {1}",
                            target.name(), error.what()));
  }
}

std::string fillBlankLibrary(std::string_view container) {
  constexpr std::size_t room = (256 << 10) - sizeof(std::size_t);
  static const std::string blank = contents(libraryFolder() / "libtenure-blank.so");
  static const std::size_t at = blank.find("a fat binary goes here");
  const std::size_t size = container.size();
  if (size > room)
    throw Error(Errc::Unsupported, "a library is past the limit of 256 KiB for a GPU");
  std::string library = blank;
  library.replace(at, size, container);
  std::memcpy(&library.at(at + room), &size, sizeof size);
  return library;
}

} // namespace tenure::executor
