// What `tenure-c++` and the mock agree on about x86-64 device code, besides tenure/work_item.h. Fat
// binaries are compiled against it, so nothing here can change its value or its place.
//
// The compiler adds calls of these members of `MockGroup`:
//
// - `variable` sets `latestVariable` to the group's instance of a variable in local memory.
// - `makeFrames` sets the `frame` of each of the group's work-items.
// - `poll` follows each atomic or volatile read, with a hash of the address and the value. A
//   work-item that keeps reading the same gives way there.
// - `nextIndex` gives out the indices of a range, in a kernel that polls or is instrumented.
// - `check` comes before each access of an instrumented kernel, and returns the address to use.
//   `base` is the pointer from which the address was derived.
#pragma once

#include "tenure/work_item.h"

#include <cstdint>
#include <string_view>

namespace tenure::on_device {

/// Why a work-item is not running. Each is a bit, so that a set of them is a number.
enum ItemState : std::uint8_t {
  Ended = 1,
  AtGroupBarrier = 2,
  AtSubGroupBarrier = 4,
  Spinning = 8
};

enum class KernelForm : std::uint8_t {
  /// It takes its closure by value, and finds its work-item through `tenureSharedItem`.
  Plain,
  /// It takes the addresses of its closure, of a `MockItem` and of the `MockGroup`. At a barrier it
  /// sets the item's state and returns; the first word of its frame is then what resumes it.
  Item,
  /// It takes the same, never waits, and runs every work-item along axis 0. If it is instrumented,
  /// it counts them in `MockGroup::item`.
  Row,
};

/// The variable of a kernel's name, after this prefix. Code that `tenure-c++` has not linked has
/// none.
inline constexpr std::string_view descriptionPrefix = "tenureKernel.";

struct KernelDescription {
  /// For reports.
  const char *name;
  /// The offsets of the pointers in its closure; null if they are not known.
  const std::uint32_t *pointers;
  std::uint32_t pointerCount;
  /// 0 for the device's own.
  std::uint32_t subGroupSize;
  KernelForm form;
  bool instrumented;
  /// It calls code of another library, which may not be instrumented.
  bool imports;
};

/// One place in an instrumented kernel.
struct AccessSite {
  enum class Kind : std::uint8_t {
    Read,
    Write,
    AtomicRead,
    AtomicWrite,
    AtomicUpdate,
    /// Only asks whether the bytes have been written: they are one member of a struct that is
    /// copied.
    Member,
    Fence,
    /// In place of a size it has 1 for a group's, and 0 for a sub-group's.
    Barrier,
    /// In place of a size it has the scope of the next fence or atomic operation, and 8 times its
    /// order.
    Describe,
  };
  /// How many of the bytes that it reads must have been written.
  enum class Needs : std::uint8_t { None, Some, All };
  /// Set in the size of an access that is outside its accessor's range.
  static constexpr std::uint64_t outsideRange = std::uint64_t{1} << 63;

  Kind kind;
  Needs needs;
  /// Of a fence or an atomic operation, unless it was described.
  bool acquires, releases;
  /// What the code takes the address to be a multiple of.
  std::uint32_t alignment;
  /// A *stream* is accesses to one element after another, by one work-item after another. In a
  /// kernel that runs rows, an access that continues it only moves `next`, and the checker looks at
  /// all of them later. It continues it if it is at `next`, which is below `end`; has this `base`;
  /// and is at `origin` plus its size times the number of the work-item.
  struct Stream {
    std::uint64_t next, end, base, origin;
  } stream;
  /// The checker's own, and zero at first.
  alignas(8) unsigned char notes[64];
};

} // namespace tenure::on_device
