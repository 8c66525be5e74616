#pragma once

#include "tenure/error.h"
#include "tenure/fat_binary.h"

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
class Folder {
public:
  Folder() : path_(std::filesystem::temp_directory_path() / "tenure-test-XXXXXX") {
    EXPECT_NE(mkdtemp(path_.data()), nullptr);
  }
  Folder(const Folder &) = delete;
  Folder &operator=(const Folder &) = delete;
  ~Folder() { std::filesystem::remove_all(path_); }

  const std::string &path() const { return path_; }
  std::string operator/(const std::string &name) const { return path_ + "/" + name; }

  std::string write(const std::string &name, std::string_view bytes) const {
    std::ofstream(*this / name, std::ios::binary) << bytes;
    return *this / name;
  }

  /// Runs a shell command here, with LLVM's tools on the path.
  void run(const std::string &command) const {
    const std::string line =
        "cd '" + path_ + "' && PATH='" TENURE_LLVM_TOOLS "':$PATH && " + command;
    ASSERT_EQ(std::system(line.c_str()), 0) << command; // NOLINT(bugprone-command-processor)
  }

private:
  std::string path_;
};

} // namespace tenure::test
