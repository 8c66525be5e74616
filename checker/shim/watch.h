#pragma once

#include "journal.h"
#include "liboffload/api.h"
#include "stacks.h"

#include <deque>
#include <mutex>

namespace tenure::checker {

/// The arguments of a call. Every parameter of liboffload's is an integer or a pointer, so on
/// x86-64 any of its functions can be entered and called as one of eight words. Those past its own
/// are never looked at, and a 32-bit one has rubbish above it.
using Words = std::array<Address, 8>;
using Entry = ol_result_t (*)(Address, Address, Address, Address, Address, Address, Address,
                              Address);

/// Which version of liboffload this library poses as.
extern const bool onTrunk;

/// Memory that the program has freed and the driver has not, so that its address is not yet reused.
class Quarantine {
public:
  void add(mock::Ref memory);
  /// Takes out what is over the limits, or with `all` everything.
  std::vector<mock::Ref> drain(bool all);
  std::vector<mock::Ref> drainContext(const mock::Ref &context);

private:
  std::deque<mock::Ref> held_;
  std::size_t bytes_ = 0;
};

/// The handles that the program gets in place of the driver's.
class Addresses {
public:
  explicit Addresses(bool reuses) : reuses_(reuses) {}

  bool reuses() const { return reuses_; }
  Address take(HandleKind kind);
  void giveBack(HandleKind kind, Address address);

private:
  static constexpr std::size_t kinds = static_cast<std::size_t>(HandleKind::Memory);

  bool reuses_;
  std::uint64_t taken_ = 0;
  std::array<std::vector<Address>, kinds> free_;
};

/// The checker's state in a process. `mutex` guards it, and is never held across the driver.
struct Watch {
  Watch();

  /// Null if the library behind has no such function.
  Entry entry(const char *name) const;
  /// Frees them in the driver. Takes the mutex itself.
  void release(const std::vector<mock::Ref> &memory);
  void begin();

  std::mutex mutex;
  Journal journal;
  std::optional<Judge> judge;
  Addresses addresses;
  Quarantine quarantine;
  /// Devices and symbols, by the driver's handle, which it may give out again.
  std::unordered_map<Address, std::weak_ptr<mock::Object>> listed;
  std::uint64_t calls = 0;
  /// Which call is made to fail, from 1.
  std::uint64_t failing = 0;
  /// In a child forked while liboffload ran. Its handles are the parent's, so nothing is judged.
  bool inherited = false;

private:
  void *library_ = nullptr;
  Entry free_ = nullptr;
};

/// Never destroyed.
Watch &watch();
std::uint32_t threadId();

/// Judges a call of `function`, and if it is sound passes it to `entry`.
ol_result_t intercept(const Function &function, Entry entry, const Words &words, Caller caller);

} // namespace tenure::checker
