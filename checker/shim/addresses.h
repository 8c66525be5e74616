#pragma once

#include "functions.h"

namespace tenure::checker {

/// The handles that the program gets in place of the driver's.
class Addresses {
public:
  explicit Addresses(bool reuses) : reuses_(reuses) {}

  bool reuses() const { return reuses_; }

  /// As from an allocator: the latest that was given back of its own kind, or else of any.
  Address take(HandleKind kind) {
    std::vector<Address> *pool = &free_[static_cast<std::size_t>(kind)];
    for (std::size_t other = 0; pool->empty() && other < kinds; ++other)
      pool = &free_[other];
    if (pool->empty())
      return base + (++taken_ * 16);
    const Address address = pool->back();
    pool->pop_back();
    return address;
  }

  void giveBack(HandleKind kind, Address address) {
    if (reuses_)
      free_[static_cast<std::size_t>(kind)].push_back(address);
  }

private:
  /// Past the 47 bits of a process's own addresses, so that nothing can dereference one.
  static constexpr Address base = Address{0xE} << 44;
  static constexpr std::size_t kinds = static_cast<std::size_t>(HandleKind::Memory);

  bool reuses_;
  std::uint64_t taken_ = 0;
  std::array<std::vector<Address>, kinds> free_;
};

} // namespace tenure::checker
