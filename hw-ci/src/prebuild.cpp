// Compiles the suites' device code for each target that is named, into lib/kernels.
#include "kernels.h"

#include <fstream>
#include <iostream>

int main(int argc, char **argv) try {
  using namespace tenure;
  for (const char *name : std::span(argv, static_cast<std::size_t>(argc)).subspan(1)) {
    const Target target = Target::named(name);
    const std::filesystem::path folder = executor::probeCode().file(target).parent_path();
    std::filesystem::remove_all(folder);
    std::filesystem::create_directories(folder);
    for (const executor::DeviceCode &code :
         {executor::probeCode(), hw::contractCode(), hw::importerCode(), hw::doublerCode(),
          hw::triplerCode()}) {
      const std::string bytes = code.compile(target, Settings::fromEnvironment());
      if (!(std::ofstream(code.file(target), std::ios::binary) << bytes << std::flush))
        throw std::runtime_error("cannot write " + code.file(target).string());
    }
  }
} catch (const std::exception &error) {
  std::cerr << "tenure-prebuild: " << error.what() << "\n";
  return 1;
}
