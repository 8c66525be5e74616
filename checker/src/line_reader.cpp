#include "line_reader.h"

#include "tenure/error.h"

#include <fmt/core.h>

#include <cstring>

namespace tenure::checker {
namespace {

[[noreturn]] void unreadable(const std::string &name) {
  throw Error(Errc::InvalidArgument,
              fmt::format("{}: cannot read it: {}", name, std::strerror(errno)));
}

/// Removes a terminal's escape sequences, such as colours, and returns the size that is left.
std::size_t removeEscapes(std::span<char> line) {
  constexpr char escape = '\x1b';
  auto *kept = static_cast<char *>(std::memchr(line.data(), escape, line.size()));
  const char *end = line.data() + line.size();
  if (kept == nullptr)
    return line.size();
  for (const char *next = kept; next < end; ++next)
    if (*next != escape)
      *kept++ = *next;
    else // ECMA-48: parameters and intermediates, after an optional bracket, and one final byte.
      for (next += next[1] == '[' ? 2 : 1; next < end && *next < '@';)
        ++next;
  *kept = '\0';
  return static_cast<std::size_t>(kept - line.data());
}

} // namespace

LineReader::LineReader(const std::string &path)
    : name_(path == "-" ? "standard input" : path),
      file_(path == "-" ? stdin : std::fopen(path.c_str(), "rbe"), std::fclose),
      buffer_((2 * longest) + 1) {
  if (!file_)
    unreadable(name_);
  refill();
  const std::string_view start(buffer_.data(), end_);
  if (start.starts_with("\xEF\xBB\xBF"))
    begin_ = 3;
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF"))
    throw Error(Errc::InvalidArgument, name_ + ": it is UTF-16; save it as UTF-8");
}

bool LineReader::refill() {
  std::memmove(buffer_.data(), &buffer_[begin_], end_ - begin_);
  end_ -= begin_;
  begin_ = 0;
  const std::size_t added = std::fread(&buffer_[end_], 1, buffer_.size() - 1 - end_, file_.get());
  if (std::ferror(file_.get()) != 0)
    unreadable(name_);
  end_ += added;
  buffer_[end_] = '\0';
  return added != 0;
}

bool LineReader::next() {
  line_ = {};
  if (begin_ == end_)
    refill();
  if (afterReturn_ && begin_ < end_ && buffer_[begin_] == '\n')
    ++begin_;
  std::size_t size = 0;
  for (;;) {
    size += std::strcspn(&buffer_[begin_ + size], "\r\n");
    if (size > longest)
      throw Error(
          Errc::InvalidArgument,
          fmt::format("{}:{}: the line is longer than the limit of 1 MiB", name_, number_ + 1));
    if (begin_ + size == end_ ? !refill() : buffer_[begin_ + size] != '\0')
      break;
    if (buffer_[begin_ + size] == '\0') // Among a program's own output.
      buffer_[begin_ + size] = ' ';
  }
  if (begin_ == end_)
    return false;
  line_ = {&buffer_[begin_], size};
  afterReturn_ = buffer_[begin_ + size] == '\r';
  buffer_[begin_ + size] = '\0';
  line_ = line_.first(removeEscapes(line_));
  begin_ = std::min(begin_ + size + 1, end_);
  ++number_;
  return true;
}

} // namespace tenure::checker
