#pragma once

#include "tenure/mock/books.h"

#include <deque>

namespace tenure::checker {

/// Memory that the program has freed and the driver has not, so that its address is not yet reused.
/// What is taken out, the caller frees.
class Quarantine {
public:
  void add(mock::Ref memory) {
    bytes_ += memory->size;
    held_.push_back(std::move(memory));
  }

  /// The oldest, until the rest is within the limits.
  std::vector<mock::Ref> takeExcess() {
    std::vector<mock::Ref> taken;
    while (held_.size() > mostBlocks || (bytes_ > mostBytes && held_.size() > 1)) {
      bytes_ -= taken.emplace_back(std::move(held_.front()))->size;
      held_.pop_front();
    }
    return taken;
  }

  /// All of `context`'s, or if that is null all.
  std::vector<mock::Ref> take(const mock::Ref &context = nullptr) {
    std::vector<mock::Ref> taken;
    std::erase_if(held_, [&](const mock::Ref &memory) {
      if (context && memory->context != context)
        return false;
      bytes_ -= taken.emplace_back(memory)->size;
      return true;
    });
    return taken;
  }

private:
  static constexpr std::size_t mostBytes = std::size_t{256} << 20;
  static constexpr std::size_t mostBlocks = 4096;

  std::deque<mock::Ref> held_;
  std::size_t bytes_ = 0;
};

} // namespace tenure::checker
