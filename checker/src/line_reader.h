#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace tenure::checker {

/// A file of any length, a line at a time. A line ends in LF, CRLF or CR. A terminal's colours
/// are left out.
class LineReader {
public:
  static constexpr std::size_t longest = std::size_t{1} << 20;

  /// `-` is standard input. Throws `Error` if the file cannot be read.
  explicit LineReader(const std::string &path);

  /// Moves to the next line, if there is one. Throws `Error` if that is past the limit.
  bool next();
  /// It may be changed, and a NUL follows it.
  std::span<char> line() const { return line_; }
  std::string_view text() const { return {line_.data(), line_.size()}; }
  std::uint64_t number() const { return number_; }
  const std::string &name() const { return name_; }

private:
  bool refill();

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE *)> file_;
  std::vector<char> buffer_;
  std::size_t begin_ = 0, end_ = 0;
  std::span<char> line_;
  std::uint64_t number_ = 0;
  bool afterReturn_ = false;
};

} // namespace tenure::checker
