#include "tenure/checker/output_file.h"

#include "tenure/error.h"

#include <cstring>
#include <filesystem>
#include <fstream>

namespace tenure::checker {

void checkOutput(const std::string &path, const std::string &input) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (path.empty())
    return;
  if (fs::equivalent(path, input, ignored) || fs::absolute(path) == input)
    cannotWrite(path, "it is in use as another of the command's files");
  const bool exists = fs::exists(path, ignored);
  // To open and close a pipe would end it for its reader.
  if (!fs::is_fifo(path, ignored) && !std::ofstream(path, std::ios::app))
    cannotWrite(path);
  if (!exists && !fs::is_symlink(path, ignored))
    fs::remove(path, ignored);
}

void cannotWrite(const std::string &path, const char *why) {
  why = why != nullptr ? why : std::strerror(errno);
  throw Error(Errc::InvalidArgument, "cannot write " + path + ": " + why);
}

} // namespace tenure::checker
