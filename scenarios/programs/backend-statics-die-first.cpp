// The program only lists the devices, which starts liboffload, and returns. The runtime must finish
// its shutdown before liboffload's own static objects are destroyed.
// Report: llvm/llvm-project#181366
#include <tenure/runtime.h>

int main() { return tenure::Runtime::current().devices().empty() ? 1 : 0; }
