// liboffload's C API: LLVM 22's own header, and the later versions, each in a namespace where a
// function's name is its type.
#pragma once

#include "liboffload/version.h"
#include "tenure/error.h"

#include <offload/OffloadAPI.h>

#include <array>

namespace tenure::liboffload {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarators.
#define TENURE_OL(name, ...) using name = ol_result_t(__VA_ARGS__);
#define TENURE_OL_WITHOUT_PARAMETERS(name) using name = ol_result_t();
// NOLINTEND(bugprone-macro-parentheses)

namespace llvm23 {
#define TENURE_LIBOFFLOAD_VERSION 23
#include "tenure/liboffload/versions.def"
#undef TENURE_LIBOFFLOAD_VERSION
} // namespace llvm23

namespace trunk {
#define TENURE_LIBOFFLOAD_VERSION 24
#include "tenure/liboffload/versions.def" // NOLINT(readability-duplicate-include)
#undef TENURE_LIBOFFLOAD_VERSION
} // namespace trunk

#undef TENURE_OL
#undef TENURE_OL_WITHOUT_PARAMETERS

/// The number that an enumerator of every version has in `api`.
#define TENURE_OL_VALUE(api, Name)                                                                 \
  (std::array<std::uint32_t, 3>{Name, tenure::liboffload::llvm23::Name,                            \
                                tenure::liboffload::trunk::Name}[static_cast<std::size_t>(api)])

/// Trunk's number for `value` of `api`, in an enum into which trunk has put `inserted`.
constexpr std::uint32_t onTrunk(Api api, std::uint32_t value, std::uint32_t inserted) {
  return api != Api::Trunk && value >= inserted ? value + 1 : value;
}

/// The first pair that has a code, of either side, gives its translation.
inline constexpr auto errorCodes = std::to_array<std::pair<ol_errc_t, Errc>>({
    {OL_ERRC_UNKNOWN, Errc::Unknown},
    {OL_ERRC_INVALID_BINARY, Errc::InvalidBinary},
    {OL_ERRC_INVALID_ARGUMENT, Errc::InvalidArgument},
    {OL_ERRC_INVALID_NULL_POINTER, Errc::InvalidArgument},
    {OL_ERRC_INVALID_ENUMERATION, Errc::InvalidArgument},
    {OL_ERRC_INVALID_VALUE, Errc::InvalidArgument},
    {OL_ERRC_SYMBOL_KIND, Errc::InvalidArgument},
    {OL_ERRC_LAST, Errc::InvalidArgument}, // Trunk's SYMBOL_KIND.
    {OL_ERRC_NOT_FOUND, Errc::NotFound},
    {OL_ERRC_OUT_OF_RESOURCES, Errc::OutOfResources},
    {OL_ERRC_INVALID_SIZE, Errc::InvalidSize},
    {OL_ERRC_HOST_TOOL_NOT_FOUND, Errc::ToolNotFound},
    {OL_ERRC_UNSUPPORTED, Errc::Unsupported},
    {OL_ERRC_UNIMPLEMENTED, Errc::Unsupported},
    {OL_ERRC_ASSEMBLE_FAILURE, Errc::AssembleFailure},
    {OL_ERRC_COMPILE_FAILURE, Errc::CompileFailure},
    {OL_ERRC_LINK_FAILURE, Errc::LinkFailure},
    {OL_ERRC_UNINITIALIZED, Errc::Uninitialized},
    {OL_ERRC_INVALID_DEVICE, Errc::InvalidDevice},
    {OL_ERRC_INVALID_PLATFORM, Errc::InvalidDevice},
    {OL_ERRC_INVALID_NULL_HANDLE, Errc::InvalidHandle},
    {OL_ERRC_INVALID_QUEUE, Errc::InvalidHandle},
    {OL_ERRC_INVALID_EVENT, Errc::InvalidHandle},
});

} // namespace tenure::liboffload

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarators.
/// For a library that stands in liboffload's place: starts the definition of one of its functions.
/// A label names it, because LLVM 22's header declares the name with other parameters.
/// Its twin ignores the code location that comes last.
#define TENURE_OL_EXPORT(Name, Parameters)                                                         \
  TENURE_API ol_result_t Name Parameters asm(#Name);                                               \
  [[gnu::alias(#Name)]] TENURE_API ol_result_t Name##WithCodeLoc Parameters asm(#Name              \
                                                                                "WithCodeLoc");    \
  ol_result_t Name Parameters
// NOLINTEND(bugprone-macro-parentheses)
