// The program only lists the platforms, which starts liboffload, and returns. The runtime must
// finish its shutdown before liboffload's own static objects are destroyed.
// Report: llvm/llvm-project#181366
#include <sycl/sycl.hpp>

int main() { return sycl::platform::get_platforms().empty() ? 1 : 0; }
