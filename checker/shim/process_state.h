#pragma once

#include "counted_mutex.h"
#include "handle_allocator.h"
#include "liboffload/api.h"
#include "process_log.h"
#include "quarantine.h"
#include "stacks.h"
#include "tenure/validation/fault_injector.h"

#include <mutex>
#include <set>

namespace tenure::checker {

/// The arguments of a call. Every parameter of liboffload's is an integer or a pointer, so on
/// x86-64 any of its functions can be entered and called as one of eight words. Those past its own
/// are never looked at, and a 32-bit one has undefined upper bits.
using Words = std::array<Address, 8>;
using Entry = ol_result_t (*)(Address, Address, Address, Address, Address, Address, Address,
                              Address);

/// Which version of liboffload this library poses as.
extern const Api api;

/// The checker's state in a process. `mutex` guards it, and is never held across the driver.
struct ProcessState {
  ProcessState();

  /// Null if the library behind has no such function.
  Entry entry(const char *name) const;
  /// Frees them in the driver. Takes the mutex itself.
  void release(const std::vector<Ref> &memory);
  /// Starts the validator, the chooser and the log afresh, as in a forked child.
  void begin();

  CountedMutex mutex;
  ProcessLog log;
  std::optional<Validator> validator;
  std::unique_ptr<validation::Chooser> chooser;
  std::optional<validation::FaultInjector> faults;
  HandleAllocator handles;
  Quarantine quarantine;
  /// Devices and symbols, by the driver's handle, which it may give out again.
  std::unordered_map<Address, std::weak_ptr<Object>> listed;
  /// The functions that the checker does not know, and has said so of.
  std::set<std::string_view> unknown;
  std::uint64_t calls = 0;
  /// In a child forked while liboffload ran. Its handles are the parent's, so nothing is checked.
  bool inherited = false;
  /// An address in the library behind, if that is the mock.
  const void *behind = nullptr;

private:
  void *library_ = nullptr;
  Entry free_ = nullptr;
};

/// How many of the driver's calls this thread is inside.
inline thread_local unsigned callsUnderWay = 0;

/// Never destroyed.
ProcessState &processState();
std::uint32_t threadId();
/// The number of the stack with these return addresses. Takes the mutex itself.
std::uint32_t numberStack(std::span<const Address> frames, std::uint64_t unloads = unloadsSoFar());
/// An environment variable, or empty.
std::string setting(const char *name);

/// What decides, in this process, which calls fail and which addresses are reused. It is asked with
/// the mutex held: `Fault` once in each call, `Reuse` when a call creates a handle and an old one
/// is free, and `Reuse` at `Op::Free`, where yes gives the memory back to the driver at once.
std::unique_ptr<validation::Chooser> makeChooser();

/// Checks a call of `function`, and if it is valid passes it to `entry`.
ol_result_t intercept(const Function &function, Entry entry, const Words &words, Caller caller);
/// Passes on a call of a function that is newer than the checker. `name` must last.
ol_result_t passOn(const char *name, Entry entry, Words words);

} // namespace tenure::checker
