#pragma once

#include <algorithm>
#include <memory>
#include <new>
#include <span>

namespace tenure::mock {

/// Memory of exactly the size asked for, so that AddressSanitizer sees an access past it.
class AlignedBytes {
public:
  AlignedBytes() = default;
  AlignedBytes(std::size_t size, std::size_t alignment)
      : size_(size), bytes_(allocate(size, std::max<std::size_t>(alignment, 64))) {}

  std::byte *data() const { return bytes_.get(); }
  std::span<std::byte> span() const { return {data(), size_}; }
  /// So that what a kernel reads before it writes is the same in every run.
  AlignedBytes &zeroed() {
    std::ranges::fill(span(), std::byte{});
    return *this;
  }

private:
  struct Free {
    void operator()(std::byte *bytes) const { std::free(bytes); }
  };

  static std::byte *allocate(std::size_t size, std::size_t alignment) {
    void *memory = nullptr;
    if (posix_memalign(&memory, alignment, size) != 0)
      throw std::bad_alloc();
    return static_cast<std::byte *>(memory);
  }

  std::size_t size_ = 0;
  std::unique_ptr<std::byte, Free> bytes_;
};

} // namespace tenure::mock
