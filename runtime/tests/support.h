#pragma once

#include "tenure/error.h"
#include "tenure/fat_binary.h"
#include "tenure/temporary_folder.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace tenure::test {

/// Matches a function that throws an `Error` with `code` whose message has `text` in it.
inline auto fails(Errc code, const std::string &text) {
  using namespace testing;
  return Throws<Error>(
      AllOf(Property(&Error::code, code), Property(&Error::what, HasSubstr(text))));
}

inline std::string contents(const std::filesystem::path &path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

/// A temporary folder.
class Folder : public TemporaryFolder {
public:
  std::string operator/(const std::string &name) const { return path() + "/" + name; }

  std::string write(const std::string &name, std::string_view bytes) const {
    std::ofstream(*this / name, std::ios::binary) << bytes;
    return *this / name;
  }

  /// Runs a shell command here, with LLVM's tools on the path.
  void run(const std::string &command) const {
    const std::string line =
        "cd '" + path() + "' && PATH='" TENURE_LLVM_TOOLS "':$PATH && " + command;
    ASSERT_EQ(std::system(line.c_str()), 0) << command; // NOLINT(bugprone-command-processor)
  }
};

} // namespace tenure::test
