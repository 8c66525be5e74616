#pragma once

#include <filesystem>
#include <string>

namespace tenure::report {

/// Throws `Error` unless `path` can be written, and is not `input`. Call it before the work.
void checkOutput(const std::string &path, const std::string &input = "");

/// Makes the folders too. If this throws, or the process is killed, the file is as it was.
void writeWhole(const std::filesystem::path &path, std::string_view text);

/// Throws an `Error` that gives `why`, or if that is null the reason in `errno`.
[[noreturn]] void cannotWrite(const std::string &path, const char *why = nullptr);

} // namespace tenure::report
