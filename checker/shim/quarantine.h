#pragma once

#include "functions.h"

#include <deque>

namespace tenure::checker {

/// Memory that the program has freed and the driver has not, so that its address is not yet reused.
/// What is taken out, the caller frees.
class Quarantine {
public:
  void add(Ref memory) {
    bytes_ += memory->size;
    held_.push_back(std::move(memory));
  }

  /// The oldest, until the rest is within the limits.
  std::vector<Ref> takeExcess() {
    std::vector<Ref> taken;
    while (held_.size() > mostBlocks || (bytes_ > mostBytes && held_.size() > 1)) {
      bytes_ -= taken.emplace_back(std::move(held_.front()))->size;
      held_.pop_front();
    }
    return taken;
  }

  /// All of `context`'s, or if that is null all.
  std::vector<Ref> take(const Ref &context = nullptr) {
    std::vector<Ref> taken;
    std::erase_if(held_, [&](const Ref &memory) {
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

  std::deque<Ref> held_;
  std::size_t bytes_ = 0;
};

} // namespace tenure::checker
