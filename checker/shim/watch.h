#pragma once

#include "addresses.h"
#include "journal.h"
#include "liboffload/api.h"
#include "quarantine.h"
#include "stacks.h"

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

/// The checker's state in a process. `mutex` guards it, and is never held across the driver.
struct Watch {
  Watch();

  /// Null if the library behind has no such function.
  Entry entry(const char *name) const;
  /// Frees them in the driver. Takes the mutex itself.
  void release(const std::vector<mock::Ref> &memory);
  /// Starts the books and the journal afresh, as in a forked child.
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
