#include "tenure/report/output_file.h"

#include "tenure/error.h"

#include <cstring>
#include <filesystem>
#include <fstream>
#include <unistd.h>

namespace tenure::report {

namespace {

namespace fs = std::filesystem;

/// Whether the regular file is empty, or by its name or first character an earlier output.
bool isReplaceable(const fs::path &path, Format format) {
  std::string start(256, '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  const fs::path extension = path.extension();
  if (format == Format::Perfetto && start.find("\"tenure_trace\"") != std::string::npos)
    return false;
  return fs::is_empty(path) ||
         (format == Format::Markup
              ? start[0] == '<' || extension == ".html" || extension == ".xml"
              : start[0] == '{' || extension == ".json" || extension == ".trace");
}

} // namespace

void checkOverwrite(const std::string &path, const std::string &input, Format format) {
  std::error_code ignored;
  const auto resolved = [&](const std::string &each) {
    return fs::weakly_canonical(fs::absolute(each), ignored);
  };
  if (!path.empty() && !input.empty() &&
      (fs::equivalent(path, input, ignored) || resolved(path) == resolved(input)))
    cannotWrite(path, "it is in use as another of the command's files");
  // The standard streams may be files, which are the user's to fill.
  if (fs::is_regular_file(path, ignored) && !path.starts_with("/dev/std") &&
      !isReplaceable(path, format))
    cannotWrite(path, "it holds another kind of file; name a new file, or remove that one");
}

void checkOutput(const std::string &path, const std::string &input, Format format) {
  std::error_code ignored;
  if (path.empty())
    return;
  checkOverwrite(path, input, format);
  const bool exists = fs::exists(path, ignored);
  // To open and close a pipe would end it for its reader.
  if (!fs::is_fifo(path, ignored) && !std::ofstream(path, std::ios::app))
    cannotWrite(path);
  if (!exists && !fs::is_symlink(path, ignored))
    fs::remove(path, ignored);
}

void writeWhole(const fs::path &path, std::string_view text) {
  std::error_code ignored; // Writing then fails too, and says why.
  fs::create_directories(path.parent_path(), ignored);
  const std::string part = path.string() + "." + std::to_string(getpid()) + ".part";
  std::FILE *file = std::fopen(part.c_str(), "we");
  const bool written = file != nullptr &&
                       std::fwrite(text.data(), 1, text.size(), file) == text.size() &&
                       std::fflush(file) == 0 && fsync(fileno(file)) == 0 &&
                       std::rename(part.c_str(), path.c_str()) == 0;
  const int cause = errno;
  if (file != nullptr)
    std::fclose(file);
  if (written)
    return;
  fs::remove(part, ignored);
  cannotWrite(path, std::strerror(cause));
}

void cannotWrite(const std::string &path, const char *why) {
  why = why != nullptr ? why : std::strerror(errno);
  throw Error(Errc::InvalidArgument, "cannot write " + path + ": " + why);
}

} // namespace tenure::report
