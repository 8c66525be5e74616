#pragma once

#include <string>

namespace tenure::report {

/// If `text` ends in "at FILE:LINE", that line of the file, without its indentation. Empty unless
/// the file is a user's C, C++ or CUDA source: a trace from elsewhere may name any file.
std::string sourceLineNamedBy(std::string_view text);

} // namespace tenure::report
