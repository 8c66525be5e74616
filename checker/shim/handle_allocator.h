#pragma once

#include "functions.h"
#include "tenure/validation/chooser.h"

#include <deque>

namespace tenure::checker {

/// The handles that the program gets in place of the driver's.
class HandleAllocator {
public:
  /// A fresh address, unless `chooser` says that `maker` reuses one. That is, as from an allocator,
  /// the latest that was given back of the same kind, or else of any.
  Address take(HandleKind kind, Op maker, validation::Chooser &chooser) {
    std::deque<Address> *pool = &free_[kind];
    for (auto other = free_.begin(); pool->empty() && other != free_.end(); ++other)
      pool = &other->second;
    if (pool->empty() || !chooser.yes(validation::Topic::Reuse, maker))
      return base + (++taken_ * 16);
    const Address address = pool->back();
    pool->pop_back();
    return address;
  }

  void giveBack(HandleKind kind, Address address) {
    std::deque<Address> &pool = free_[kind];
    pool.push_back(address);
    if (pool.size() > validation::HandleTracker::remembered)
      pool.pop_front();
  }

private:
  /// Past the 47 bits of a process's own addresses, so that nothing can dereference one.
  static constexpr Address base = Address{0xE} << 44;

  std::uint64_t taken_ = 0;
  std::map<HandleKind, std::deque<Address>> free_;
};

} // namespace tenure::checker
