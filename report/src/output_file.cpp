#include "tenure/report/output_file.h"

#include "tenure/error.h"

#include <cstring>
#include <filesystem>
#include <fstream>
#include <unistd.h>

namespace tenure::report {

namespace fs = std::filesystem;

void checkOutput(const std::string &path, const std::string &input) {
  std::error_code ignored;
  if (path.empty())
    return;
  if (fs::equivalent(path, input, ignored) ||
      (!input.empty() && fs::weakly_canonical(fs::absolute(path), ignored) ==
                             fs::weakly_canonical(fs::absolute(input), ignored)))
    cannotWrite(path, "it is in use as another of the command's files");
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
