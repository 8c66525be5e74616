#pragma once

#include <algorithm>
#include <memory>
#include <new>
#include <span>
#include <sys/mman.h>

namespace tenure::scheduler {

/// A list that can stand in shared memory. Its pages are touched only when they are used.
template <class Item, std::size_t Capacity> class FixedList {
public:
  FixedList() {} // NOLINT(modernize-use-equals-default): that would initialise the items.

  /// Returns false, and adds nothing, if the list is full.
  bool add(const Item &item) {
    if (full())
      return false;
    items_[size_++] = item;
    return true;
  }
  /// Keeps as many of `items` as fit.
  void assign(std::span<const Item> items) {
    size_ = std::min(items.size(), Capacity);
    std::copy_n(items.begin(), size_, items_);
  }
  void clear() { size_ = 0; }
  bool full() const { return size_ == Capacity; }
  std::span<const Item> items() const { return {items_, size_}; }

private:
  std::size_t size_ = 0;
  union {
    Item items_[Capacity];
  };
};

struct Unmap {
  template <class T> void operator()(T *object) const { munmap(object, sizeof(T)); }
};

template <class T> using Shared = std::unique_ptr<T, Unmap>;

/// Maps `file` as a `T`, or new memory that the processes forked later share with this one.
template <class T> Shared<T> mapShared(int file = -1) {
  void *memory = mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_NORESERVE | (file < 0 ? MAP_ANONYMOUS : 0), file, 0);
  if (memory == MAP_FAILED)
    throw std::bad_alloc();
  return Shared<T>(file < 0 ? new (memory) T : static_cast<T *>(memory));
}

} // namespace tenure::scheduler
