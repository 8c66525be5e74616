// Tells the code that a user has written from the system's and tenure's own.
#pragma once

#include "tenure/report/finding.h"

namespace tenure::report {

bool isSystemSource(std::string_view file);
bool isUsers(const Frame &frame);

/// The innermost frame of the user's; or the innermost of all, if none is.
Frame sourceOf(std::span<const Frame> stack);

/// Keeps the user's frames, those that they call directly, and `exit`, which says why a destructor
/// runs.
std::vector<Frame> trimmed(std::vector<Frame> stack);

/// Keeps only the user's frames, and counts the SYCL runtime and its headers as the system's too.
std::vector<Frame> withoutRuntime(std::vector<Frame> stack);

} // namespace tenure::report
