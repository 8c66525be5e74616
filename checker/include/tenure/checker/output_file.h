#pragma once

#include <string>

namespace tenure::checker {

/// Throws `Error` unless `path` can be written, and is not `input`: before the work, not after.
void checkOutput(const std::string &path, const std::string &input = "");

/// Throws an `Error` that gives `why`, or if that is null the reason in `errno`.
[[noreturn]] void cannotWrite(const std::string &path, const char *why = nullptr);

} // namespace tenure::checker
