// Library A's constructor registers it and starts the driver. The driver opens library B, whose
// constructor does the same on that thread. Neither may wait for the start that is under way.
// A start before main, with a library loaded after the driver, also puts the order of exit to the
// test. Report: llvm/llvm-project#60119
#include <tenure/runtime.h>

int main() {
  const tenure::Runtime &runtime = tenure::Runtime::current();
  runtime.defaultContext(0).createQueue(0).wait();
  return runtime.snapshot().libraries.size() == 2 ? 0 : 1;
}
