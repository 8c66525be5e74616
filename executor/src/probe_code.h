// The code of a scenario's images: light, or C++ that does the same (`models/probe.h`).
#pragma once

#include "tenure/fat_binary.h"
#include "tenure/models/script.h"

namespace tenure::executor {

/// The name that the runtime knows a symbol by.
std::string linkName(const model::Symbol &symbol);

std::string lightCode(const model::Script &script, const model::Image &image);
std::string sourceCode(const model::Script &script, const model::Image &image);

/// What a fat binary says of the image, less its code.
DeviceImage metadata(const model::Script &script, const model::Image &image);

} // namespace tenure::executor
