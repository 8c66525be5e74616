// liboffload's C API: LLVM 22's header, and what trunk has changed since.
#pragma once

#include "tenure/error.h"

#include <offload/OffloadAPI.h>

#include <array>

namespace tenure::liboffload {

/// The two versions export the same names under the same symbol version, but only trunk has this.
inline constexpr const char *onlyOnTrunk = "olCreateContext";

namespace trunk {

// NOLINTBEGIN(readability-identifier-naming): liboffload's names.
using olInit = ol_result_t(const void *arguments);
using olCreateContext = ol_result_t(std::size_t, ol_device_handle_t *, ol_context_handle_t *);
using olDestroyContext = ol_result_t(ol_context_handle_t);
using olCreateQueue = ol_result_t(ol_context_handle_t, ol_device_handle_t, ol_queue_handle_t *);
using olCreateProgram = ol_result_t(ol_context_handle_t, ol_device_handle_t, const void *,
                                    std::size_t, ol_program_handle_t *);
using olCreateEvent = ol_result_t(ol_queue_handle_t, std::uint32_t flags, ol_event_handle_t *);
using olMemAlloc = ol_result_t(ol_context_handle_t, ol_device_handle_t, ol_alloc_type_t,
                               std::size_t, void **);
using olMemAllocHost = ol_result_t(ol_context_handle_t, ol_device_handle_t, std::size_t, void **);
using olMemFree = ol_result_t(ol_context_handle_t, void *);
using olQueryQueue = ol_result_t(ol_queue_handle_t, bool *);
using olLaunchKernel = ol_result_t(ol_queue_handle_t, ol_device_handle_t, ol_symbol_handle_t,
                                   const ol_kernel_launch_size_args_t *, const void *properties,
                                   std::size_t count, void **arguments, const std::size_t *sizes);
// NOLINTEND(readability-identifier-naming)

/// Each of these was inserted where it stands, and moved the later values of its enum up by one.
inline constexpr std::uint32_t invalidContext = 24;
inline constexpr std::uint32_t deviceLanes = 19;
inline constexpr std::uint32_t queueContext = 1;

/// These were added at the end of theirs.
inline constexpr std::uint32_t deviceSingleSupport = 30, deviceDoubleSupport = 31,
                               deviceHalfSupport = 32, deviceCooperativeLaunch = 33,
                               deviceDriverId = 34;
inline constexpr std::uint32_t symbolName = 3;
inline constexpr std::uint32_t contextDeviceCount = 0, contextDevices = 1, contextPlatform = 2;
inline constexpr std::uint32_t eventProfiling = 1;

} // namespace trunk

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
/// A label names it, because LLVM 22's header declares the name with other parameters than trunk's.
/// Its twin ignores the code location that comes last.
#define TENURE_OL_EXPORT(Name, Parameters)                                                         \
  TENURE_API ol_result_t Name Parameters asm(#Name);                                               \
  [[gnu::alias(#Name)]] TENURE_API ol_result_t Name##WithCodeLoc Parameters asm(#Name              \
                                                                                "WithCodeLoc");    \
  ol_result_t Name Parameters
// NOLINTEND(bugprone-macro-parentheses)
