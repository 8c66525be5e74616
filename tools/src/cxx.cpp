#include "tenure/compiler/driver.h"

#include <cstdio>
#include <string_view>

namespace {

constexpr const char *help = R"(Compiles and links SYCL, in place of c++
Usage: tenure-c++ [OPTION...] FILE...

Options:
  -fsycl-targets=LIST         Of mock, sm_NN, gfxNNN and spirv64 (the mock and this machine's GPUs)
  -fsycl-keep-targets=LIST    At a link, keep only these of the objects' targets
  --instrument                Let tenure check each access; give it to compile and to link

Example: tenure-c++ --instrument -g app.cpp -o app && tenure run -- ./app
Every other option goes to clang, whose help follows.
)";

} // namespace

int main(int count, char **arguments) {
  // clang's answer follows.
  const std::string_view only = count == 2 ? arguments[1] : "";
  if (only == "--version" || only == "--help") {
    std::puts(only == "--help" ? help : "tenure-c++ " TENURE_VERSION);
    std::fflush(stdout);
  }
  return tenure::compiler::drive({arguments + 1, arguments + count});
}
