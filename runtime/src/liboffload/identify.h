#pragma once

#include "liboffload/version.h"

#include <optional>
#include <string>

namespace tenure::liboffload {

/// The version of `library`, from `dlopen`, by its functions. The number in its soname, if it has
/// one, must agree, unless the version is the one that the user has `named`. Throws `Unavailable`
/// for a library that is no liboffload, and `Unsupported` for a version that tenure does not know.
Api identify(void *library, const std::string &file, std::optional<Api> named = {});

} // namespace tenure::liboffload
