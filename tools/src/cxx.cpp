#include "tenure/compiler/driver.h"

#include <cstdio>
#include <string_view>

int main(int count, char **arguments) {
  if (count == 2 && std::string_view(arguments[1]) == "--version") { // clang's follows.
    std::puts("tenure-c++ " TENURE_VERSION);
    std::fflush(stdout);
  }
  return tenure::compiler::drive({arguments + 1, arguments + count});
}
