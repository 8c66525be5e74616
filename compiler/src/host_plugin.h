// What `tenure-c++` and its plugin for the host pass agree on.
#pragma once

#include <string_view>

namespace tenure::compiler {

/// How much debug information the user asked for.
enum class DebugLevel : char { None = '0', Lines = '1', Full = '2' };

/// Environment variables: the file to save the module in, and a `DebugLevel`.
inline constexpr const char *hostModuleVariable = "TENURE_HOST_MODULE";
inline constexpr const char *debugLevelVariable = "TENURE_HOST_DEBUG";

/// An object has this section if its source includes the SYCL header.
inline constexpr std::string_view syclSection = ".tenure.sycl";

} // namespace tenure::compiler
