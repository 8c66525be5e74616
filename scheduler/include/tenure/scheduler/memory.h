// What instrumented code does to memory: data races, uses of freed heap, leaks and weak memory.
//
// Races are found as in Flanagan and Freund, "FastTrack" (PLDI 2009): each word keeps the accesses
// to it that no later one stands for, each with its thread's epoch.
#pragma once

#include "tenure/scheduler/stack_log.h"

namespace tenure::scheduler {

/// The addresses from `begin` up to, but without, `end`.
struct AddressRange {
  std::uintptr_t begin, end;

  static AddressRange of(const volatile void *start, std::size_t size) {
    return {std::bit_cast<std::uintptr_t>(start), std::bit_cast<std::uintptr_t>(start) + size};
  }
  std::size_t size() const { return end - begin; }
  bool contains(std::uintptr_t address) const { return address - begin < size(); }
  friend bool operator==(const AddressRange &, const AddressRange &) = default;
};

struct MemoryError {
  struct Stack {
    StackLog::Role role;
    ThreadId thread;
    /// Return addresses, innermost first.
    std::vector<std::uintptr_t> addresses;
  };

  StopReason problem;
  std::string message;
  std::vector<Stack> stacks;

  /// `index` is that of the log's entries.
  void addTo(StackLog &log, std::size_t index = 0) const {
    for (const Stack &stack : stacks)
      log.add(stack.role, stack.thread, index, stack.addresses);
  }
};

__extension__ using AtomicValue = unsigned __int128;

/// An operation that has been done on the real memory.
struct AtomicOperation {
  enum class Kind : std::uint8_t { Load, Store, Update, FailedUpdate };

  Kind kind;
  AddressRange range;
  std::memory_order order;
  AtomicValue before, after;

  bool writes() const { return kind == Kind::Store || kind == Kind::Update; }
};

class Memory {
public:
  struct Options {
    /// Whether the code is a program's, which may call prebuilt libraries in any way.
    bool wholeProgram = false;
    /// Whether a plain access may be a scheduling point. Up to a case's first race, that can show
    /// nothing which the points at its locks and atomics cannot.
    bool switchesAtAccesses = true;
    /// If it returns, the case goes on. The same two sites are not reported again.
    std::function<void(const MemoryError &)> report;
  };

  explicit Memory(Scheduler &scheduler);
  Memory(const Memory &) = delete;
  Memory &operator=(const Memory &) = delete;
  ~Memory();

  /// Begins a case. The blocks of earlier ones are still known.
  void begin(Options options);

  // The running thread calls these, on the harness's side. It has set `caller.site`.
  void enterFunction(std::uintptr_t returnAddress);
  void leaveFunction();
  /// A quick test that `access` would do nothing. It may be called on any side.
  bool isOfNoInterest(AddressRange range) const;
  /// Comes before the access.
  void access(AddressRange range, bool writes);
  /// Returns the value that the operation reads, which for a load may be an older one.
  AtomicValue atomic(const AtomicOperation &operation);
  void fence(std::memory_order order);

  void allocated(AddressRange block);
  /// Comes before the block is set aside. `isAccess` is false if other code than the instrumented
  /// frees it, which may have counted references unseen. Returns false if it was free already.
  bool freed(AddressRange block, bool isAccess);
  /// Of a block that `allocated` was told of; else 0.
  std::size_t sizeOf(const void *block) const;
  /// The range goes back to the system, or is put to a new use.
  void forget(AddressRange range);

  /// Reports the first of this case's blocks to which no chain of pointers leads from `roots`.
  /// Blocks that lie within the roots are not roots themselves.
  void checkLeaks(const std::function<std::vector<AddressRange>()> &roots);
  /// The instrumented libraries' variables, with the thread-local ones of the threads that ran
  /// them.
  std::vector<AddressRange> variables() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace tenure::scheduler
