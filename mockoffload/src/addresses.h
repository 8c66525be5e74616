// The addresses of the mock's objects, and whether a new object gets an old one's.
#pragma once

#include "tenure/mock/chooser.h"

#include <algorithm>
#include <bit>
#include <list>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

namespace tenure::mock {

/// The objects of one kind. Their handles are made-up addresses, which nothing can dereference.
template <class Object> class Handles {
public:
  /// `maker` is the call that makes this kind, and also keeps the kinds' addresses apart.
  explicit Handles(Op maker) : maker_(maker) {}

  void *add(Object object, Chooser &chooser) {
    std::size_t index = objects_.size();
    // The answer N names the Nth latest, or the oldest if there are fewer.
    if (const std::size_t back = freed_.empty() ? 0 : chooser.choose({Topic::Reuse, maker_});
        back != 0) {
      const auto reused = freed_.end() - static_cast<std::ptrdiff_t>(std::min(back, freed_.size()));
      index = *reused;
      freed_.erase(reused);
    } else {
      objects_.emplace_back();
    }
    objects_[index] = std::make_unique<Object>(std::move(object));
    return std::bit_cast<void *>(base() + (index * stride));
  }

  /// Null if the handle names no live object of this kind.
  Object *find(const void *handle) const {
    const std::size_t index = indexOf(handle);
    return index < objects_.size() ? objects_[index].get() : nullptr;
  }

  std::unique_ptr<Object> remove(const void *handle) {
    if (find(handle) == nullptr)
      return nullptr;
    freed_.push_back(indexOf(handle));
    return std::move(objects_[freed_.back()]);
  }

  /// Destroys every object. No later one gets an address that these had.
  void clear() {
    for (std::unique_ptr<Object> &object : objects_)
      object.reset();
    freed_.clear();
  }

private:
  static constexpr std::size_t stride = 64;

  std::uintptr_t base() const { return (0xD0 + static_cast<std::uintptr_t>(maker_)) << 40; }
  std::size_t indexOf(const void *handle) const {
    return (std::bit_cast<std::uintptr_t>(handle) - base()) / stride;
  }

  Op maker_;
  std::vector<std::unique_ptr<Object>> objects_;
  std::vector<std::size_t> freed_;
};

/// Device memory, which is host memory. Recently freed blocks are kept, so that whether their
/// addresses come back is the `Chooser`'s decision and not the allocator's.
class DeviceMemory {
public:
  static constexpr std::size_t deviceMemory = std::size_t{16} << 30;

  /// Null if there is no room.
  void *allocate(std::size_t size, Chooser &chooser);
  /// With `poisons`, AddressSanitizer reports a later access.
  bool free(void *address, bool poisons);
  bool contains(const void *pointer) const;
  /// Whether it points into a freed block that is still kept.
  bool keepsFreed(const void *pointer) const;
  void clear();

private:
  struct Block {
    std::unique_ptr<void, void (*)(void *)> memory;
    std::size_t size;

    bool contains(const void *pointer) const {
      return std::bit_cast<std::uintptr_t>(pointer) - std::bit_cast<std::uintptr_t>(memory.get()) <
             size;
    }
  };

  std::map<const void *, Block> live_;
  std::list<Block> freed_;
  std::size_t freedBytes_ = 0;
};

} // namespace tenure::mock
