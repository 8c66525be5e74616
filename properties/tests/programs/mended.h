// Each program here has one bug, which is mended if the variable MENDED is set.
#pragma once

#include <cstdlib>

inline bool mended() { return std::getenv("MENDED") != nullptr; }
