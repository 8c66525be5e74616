#pragma once

#include "sycl/storage.h"

namespace sycl::detail {

/// A thread's turn at some bytes of a storage. Commands that conflict with it wait for its end.
class HostAccess {
public:
  /// Takes its place in the history, and does not wait.
  HostAccess(Storage &storage, const ByteRange &bytes, bool writes);
  HostAccess(const HostAccess &) = delete;
  HostAccess &operator=(const HostAccess &) = delete;
  ~HostAccess();

  /// Waits for every earlier access but `except`, even if one of the waits fails.
  void wait(const EventState &except = {});
  /// Whether that would wait for devices alone.
  bool followsOnlyIssued(const EventState &except) const;
  const Events &earlier() const { return earlier_; }

private:
  llvm::SmallVector<EventState, 2> earlier_;
  EventState event_;
};

} // namespace sycl::detail
