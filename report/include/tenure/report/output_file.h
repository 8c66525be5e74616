#pragma once

#include <filesystem>
#include <string>

namespace tenure::report {

enum class Format : std::uint8_t { Markup, Perfetto, Trace };

/// Throws `Error` if to write `path` would destroy `input`, or a file of another format. That is
/// what happens when an option lacks its value and takes the input that follows it.
void checkOverwrite(const std::string &path, const std::string &input, Format format);
/// Also throws unless `path` can be written. Call it before the work.
void checkOutput(const std::string &path, const std::string &input = "",
                 Format format = Format::Markup);

/// Makes the folders too. If this throws, or the process is killed, the file is as it was.
void writeWhole(const std::filesystem::path &path, std::string_view text);

/// Throws an `Error` that gives `why`, or if that is null the reason in `errno`.
[[noreturn]] void cannotWrite(const std::string &path, const char *why = nullptr);

} // namespace tenure::report
