// The commands that list things.
#include "commands.h"
#include "tenure/fat_binary.h"
#include "tenure/mock/process_mock.h"
#include "tenure/report/json.h"

#include <fmt/core.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>

namespace tenure::tool {
namespace {

using report::Json;
using report::print;

Json toJson(const KernelInfo &kernel) {
  Json json{{"name", kernel.name}};
  if (kernel.traits.arguments)
    json["arguments"] = *kernel.traits.arguments;
  if (kernel.traits.eliminated != 0)
    json["eliminated"] = kernel.traits.eliminated;
  if (kernel.traits.localMemoryArgument)
    json["local"] = *kernel.traits.localMemoryArgument;
  if (kernel.traits.asserts)
    json["asserts"] = true;
  return json;
}

Json toJson(const DeviceImage &image, const std::string &library) {
  Json kernels = Json::array();
  for (const KernelInfo &kernel : image.kernels)
    kernels.push_back(toJson(kernel));
  return {{"library", library},
          {"target", image.target.name()},
          {"triple", image.target.triple},
          {"format", name(formatOf(image.code))},
          {"bytes", image.code.size()},
          {"sycl", image.forSycl},
          {"device_library", image.deviceLibrary},
          {"kernels", kernels},
          {"exports", image.exports},
          {"imports", image.imports},
          {"globals", image.globals}};
}

/// Control characters in a file's names must not reach the terminal.
std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return std::iscntrl(c) != 0; }, '?');
  return text;
}

void printImage(std::size_t number, const DeviceImage &image) {
  fmt::print("image {}: {} ({}), {}, {} bytes{}{}\n", number, printable(image.target.name()),
             printable(image.target.triple), name(formatOf(image.code)), image.code.size(),
             image.deviceLibrary.empty() ? ""
                                         : ", device library " + printable(image.deviceLibrary),
             image.forSycl ? "" : ", not for SYCL");
  for (const KernelInfo &kernel : image.kernels) {
    Json traits = toJson(kernel);
    traits.erase("name");
    fmt::print("  kernel {}{}\n", printable(kernel.name),
               traits.empty() ? "" : " " + traits.dump());
  }
  for (const auto &[kind, names] : {std::pair("export", &image.exports),
                                    {"import", &image.imports},
                                    {"global", &image.globals}})
    for (const std::string &symbol : *names)
      fmt::print("  {} {}\n", kind, printable(symbol));
}

} // namespace

Exit inspect(const Arguments &arguments) {
  const std::string &path = arguments.files.front();
  try {
    if (std::filesystem::is_character_file(path))
      throw Error(Errc::InvalidArgument, "it is a device, not a file");
    const auto file = llvm::MemoryBuffer::getFile(path);
    if (!file)
      throw Error(Errc::InvalidArgument, "cannot read it: " + file.getError().message());
    const FileContents contents = readFile((*file)->getBuffer());
    Json images = Json::array();
    std::size_t number = 0;
    for (const FatBinary &binary : contents.binaries)
      for (const DeviceImage &image : binary.images) {
        ++number;
        arguments.json ? images.push_back(toJson(image, binary.name)) : printImage(number, image);
      }
    if (number == 0)
      throw Error(Errc::InvalidBinary, "it holds no fat binary");
    if (arguments.json)
      print({{"images", images}});
  } catch (const Error &error) {
    throw Error(error.code(), path + ": " + error.what());
  }
  return Clean;
}

Exit devices(const Arguments &arguments) {
  const Settings settings = Settings::fromEnvironment();
  std::shared_ptr<Offload> offload;
  if (arguments.offload == "mock") {
    offload = {&mock::processMock(), [](Offload *) {}};
    check(offload->init(), "start the mock");
  } else {
    offload = startLiboffload(settings.liboffload);
  }
  Json list = Json::array();
  for (const DeviceInfo &device : check(offload->devices(), "list the devices")) {
    const std::string id = fmt::format("gpu{}", list.size());
    list.push_back({{"id", id},
                    {"name", device.name},
                    {"platform", device.platform},
                    {"target", device.target.name()}});
    if (!arguments.json)
      fmt::print("{}  {:8}  {:12}  {}\n", id, device.target.name(), device.platform, device.name);
  }
  if (arguments.json)
    print({{"devices", list}});
  check(offload->shutDown(), "shut the offload layer down");
  return Clean;
}

Exit rules(const Arguments &arguments) {
  Json list = Json::array();
  for (const model::RuleInfo &rule : model::rules()) {
    list.push_back({{"id", rule.id}, {"text", rule.text}});
    if (!arguments.json)
      fmt::print("{:20}  {}\n", rule.id, rule.text);
  }
  if (arguments.json)
    print({{"rules", list}});
  return Clean;
}

} // namespace tenure::tool
