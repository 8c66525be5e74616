#include "compiler/driver.h"

int main(int count, char **arguments) {
  return tenure::compiler::drive({arguments + 1, arguments + count});
}
