// What the readers of fat binaries share.
#pragma once

#include "base/text.h"
#include "tenure/fat_binary.h"

#include <llvm/Support/Error.h>

namespace tenure::binary {

inline constexpr std::string_view containerMagic = "\x10\xFF\x10\xAD";

template <class... Parts> [[noreturn]] void corrupt(const Parts &...parts) {
  fail(Errc::InvalidBinary, "bad fat binary: ", parts...);
}

/// `size` bytes at `offset`, or an error that names `what`.
inline std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size,
                              std::string_view what) {
  if (offset > bytes.size() || size > bytes.size() - offset)
    corrupt(what, " (", size, " bytes at offset ", offset, ") runs past the end, at ", bytes.size(),
            ": it is truncated or corrupt");
  return bytes.substr(offset, size);
}

template <class T> T load(std::string_view bytes, std::uint64_t offset, std::string_view what) {
  T value;
  slice(bytes, offset, sizeof(T), what).copy(reinterpret_cast<char *>(&value), sizeof(T));
  return value;
}

template <class T> T unwrap(llvm::Expected<T> value) {
  if (!value)
    fail(Errc::InvalidBinary, "bad object file: ", llvm::toString(value.takeError()));
  return std::move(*value);
}

/// Counts one fat binary's images and symbols against the limits.
class Budget {
public:
  void image() {
    if (++images_ > limits::images)
      corrupt("it has more than the limit of ", limits::images, " images");
  }

  std::string symbol(std::string_view name) {
    if (++symbols_ > limits::symbols)
      corrupt("it has more than the limit of ", limits::symbols, " symbols");
    if (name.size() > limits::symbolName)
      corrupt("a symbol name is longer than the limit of 64 KiB");
    return std::string(text(name));
  }

  /// Offsets can name the same bytes many times over, so a small file could fill the memory.
  std::string_view text(std::string_view read) {
    text_ += read.size();
    if (text_ > limits::text)
      corrupt("its names and metadata come to more than the limit of 1 GiB");
    return read;
  }

private:
  std::size_t images_ = 0;
  std::size_t symbols_ = 0;
  std::size_t text_ = 0;
};

/// The memory that a descriptor's pointers point into.
class AddressSpace {
public:
  virtual ~AddressSpace() = default;
  virtual std::string_view bytes(std::uint64_t address, std::uint64_t size) const = 0;
  /// Up to the NUL, or to just past the limit on names.
  virtual std::string_view string(std::uint64_t address) const = 0;
};

/// Whether the bytes at `address` look like LLVM 22's descriptor, in memory that starts at 0.
bool isDescriptor(std::string_view memory, std::uint64_t address);
FatBinary readDescriptor(const AddressSpace &space, std::uint64_t address);

} // namespace tenure::binary
