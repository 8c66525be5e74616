// What liboffload gives no call for, asked of the CUDA driver that it has loaded.
#pragma once

#include <string>

namespace tenure::liboffload {

/// `sm_NN` for the CUDA device `ordinal`; empty if unknown.
std::string cudaArch(int ordinal);

bool cudaIsLoaded();

/// Gives the device CUDA's usual waits, which spin. liboffload asks for waits that sleep, and
/// waking from one takes longer than a launch.
void restoreCudaWaits(int ordinal);

} // namespace tenure::liboffload
