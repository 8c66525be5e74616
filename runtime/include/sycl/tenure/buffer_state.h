// What the templates of buffers and accessors ask of the runtime, in bytes and with no types.
#pragma once

#include "sycl/tenure/index.h"
#include "sycl/tenure/property.h"

namespace sycl::detail {

struct AccessorState;
class BufferState;

/// A part of an array, as one of three dimensions.
struct Region {
  template <int Dimensions>
  Region(size_t element, const range<Dimensions> &all, const range<Dimensions> &some,
         const id<Dimensions> &at = {})
      : element(element) {
    for (int d = 0; d < Dimensions; ++d) {
      whole[3 - Dimensions + d] = all[d];
      part[3 - Dimensions + d] = some[d];
      offset[3 - Dimensions + d] = at[d];
    }
  }

  size_t element;
  size_t whole[3]{1, 1, 1}, part[3]{1, 1, 1}, offset[3]{};
};

/// The host's side of a new buffer.
struct HostData {
  enum class Kind : std::uint8_t {
    None,
    Writable, ///< The user's, and written back to.
    Constant, ///< The user's.
    Copied,   ///< The buffer's alone.
  };

  Kind kind = Kind::None;
  const void *data = nullptr;
  /// If it owns something, that is `data`.
  std::shared_ptr<const void> owner;
};

/// Returns memory for that many bytes from the user's allocator. Empty for the default allocator.
using AllocateOnHost = std::function<std::shared_ptr<void>(size_t)>;

/// Where a buffer's value goes at its end.
struct FinalData {
  /// Set for a pointer or a `weak_ptr`: the data go straight there. It returns null if expired.
  std::function<std::shared_ptr<void>()> address;
  /// Set for any other iterator.
  std::function<void(const void *)> store;
};

TENURE_API std::shared_ptr<BufferState> makeBuffer(const Region &all, size_t alignment,
                                                   HostData host, AllocateOnHost allocate,
                                                   const property_list &properties);
TENURE_API std::shared_ptr<BufferState> makeSubBuffer(const std::shared_ptr<BufferState> &parent,
                                                      const Region &part);
TENURE_API bool isSubBuffer(const BufferState &of) noexcept;
TENURE_API const property_list &propertiesIn(const BufferState &of) noexcept;
TENURE_API void setFinalData(BufferState &of, FinalData destination);
TENURE_API void setWriteBack(BufferState &of, bool wanted);
/// Throws unless `all` has as many bytes as the buffer.
TENURE_API void checkReinterpretation(const BufferState &of, const Region &all);

/// An accessor's address, and its share of the runtime's record of it. A kernel's copy has no
/// share, so on the device this is trivial to copy.
struct TENURE_API AccessorHandle {
  AccessorHandle() = default;
  /// `group` is null for a placeholder, and for an accessor that waits for the data.
  AccessorHandle(const std::shared_ptr<BufferState> &of, const Region &region, access_mode mode,
                 target where, handler *group, const property_list &properties);
#ifndef __SYCL_DEVICE_ONLY__
  /// During a `Capture`, the copy gets the address that the command will use.
  AccessorHandle(const AccessorHandle &other);
  AccessorHandle &operator=(AccessorHandle other) noexcept {
    std::swap(first, other.first);
    std::swap(bits, other.bits);
    return *this;
  }
  ~AccessorHandle() {
    if (bits > flags)
      release();
  }
#endif
  void release() const noexcept;

  static constexpr std::uintptr_t placeholder = 1, noInit = 2, flags = placeholder | noInit;

  void *first = nullptr;
  /// The address of the `AccessorState`, and the flags.
  std::uintptr_t bits = 0;
};

/// While one exists, the accessors that its thread copies are those of the handler's action.
class TENURE_API Capture {
public:
  enum class Kind : std::uint8_t {
    Kernel,
    HostTask, ///< One that takes no `interop_handle`, and so has no use for a device's memory.
    Interop,
  };

  Capture(handler &group, Kind kind);
  Capture(const Capture &) = delete;
  Capture &operator=(const Capture &) = delete;
  ~Capture();

private:
  friend AccessorHandle;
  handler &group_;
  Kind kind_;
  const Capture *outer_;
};

/// One side of a copy: an accessor, or else memory of the user's.
struct CopySide {
  const AccessorHandle *accessor = nullptr;
  void *memory = nullptr;
  std::shared_ptr<const void> owner;
};

TENURE_API void require(handler &group, const AccessorHandle &used);
/// The address of the accessor's first element, for the group's action.
TENURE_API void *addressIn(handler &group, const AccessorHandle &used);
TENURE_API void copyElements(handler &group, const CopySide &from, const CopySide &to);
TENURE_API void fillElements(handler &group, const AccessorHandle &to, const void *pattern);
TENURE_API void updateHost(handler &group, const AccessorHandle &used);
/// For the host task that this thread is running.
TENURE_API void *nativeMemory(const AccessorHandle &used);

} // namespace sycl::detail
