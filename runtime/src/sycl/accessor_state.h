#pragma once

#include "sycl/host_access.h"

#include <unistd.h>

namespace sycl::detail {

/// One buffer or sub-buffer, which its copies and reinterpretations share. Its destructor is the
/// specification's: it may wait, and write back. The storage may last longer.
class BufferState {
public:
  BufferState(const Region &all, size_t alignment, HostData host, AllocateOnHost allocate,
              const property_list &properties);
  BufferState(std::shared_ptr<BufferState> parent, const ByteRange &bytes);
  BufferState(const BufferState &) = delete;
  BufferState &operator=(const BufferState &) = delete;
  ~BufferState();

  void setFinalData(FinalData destination);
  void setWriteBack(bool wanted);

  const std::shared_ptr<BufferState> parent;
  const ByteRange bytes;
  /// The user's memory, if the buffer was made over some.
  const HostData::Kind hostKind = HostData::Kind::None;
  const std::weak_ptr<const void> hostOwner;
  const std::shared_ptr<Storage> storage;

private:
  void end();

  std::mutex mutex_;
  std::optional<FinalData> final_;
  std::optional<bool> writeBack_;
  const pid_t process_ = getpid();
};

/// Copies to the host what only devices have, so that a static's destructor can still use a buffer.
void saveBuffersAtExit() noexcept;

/// One accessor, which its copies share.
struct AccessorState {
  AccessorState(const BufferState &of, const Region &region, access_mode mode, bool noInit);

  /// Null for an accessor that was made with no buffer.
  static AccessorState *of(const AccessorHandle &handle) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the handle keeps its flags in the same word.
    return reinterpret_cast<AccessorState *>(handle.bits & ~AccessorHandle::flags);
  }
  /// For `llvm::IntrusiveRefCntPtr`.
  // NOLINTBEGIN(readability-identifier-naming)
  void Retain() const { owners.fetch_add(1, std::memory_order_relaxed); }
  void Release() const {
    if (owners.fetch_sub(1, std::memory_order_acq_rel) == 1)
      delete this;
  }
  // NOLINTEND(readability-identifier-naming)

  bool hasGaps() const { return bytesIn(region) != span.size(); }

  mutable std::atomic<size_t> owners = 0;
  const std::shared_ptr<Storage> storage;
  const Region region;
  /// Commands are ordered by the bytes of the buffer, but only those of the span move.
  const ByteRange buffer, span;
  const bool writes;
  /// Whether the span's old value is not needed.
  const bool discards;
  /// Set if its target is on the host.
  std::shared_ptr<Replica> onHost;
  /// Set if it is used outside of commands. It keeps the buffer, whose end would wait for it.
  std::shared_ptr<BufferState> kept;
  std::optional<HostAccess> access;
};

} // namespace sycl::detail
