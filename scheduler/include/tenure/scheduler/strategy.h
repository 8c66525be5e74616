// All that is left to chance in a case is a question, and a strategy answers it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

namespace tenure::scheduler {

/// A thread's number. The one that begins a case is `mainThread`.
using ThreadId = unsigned;
inline constexpr ThreadId mainThread = 0, noThread = UINT32_MAX;

enum class Topic : std::uint8_t {
  Switch,     ///< Which thread runs next?
  Timeout,    ///< Which thread's short wait ends now, so that it runs next? Usually `noThread`.
  Waiter,     ///< Which waiting thread does this notification wake?
  Spurious,   ///< Does this wait return with no notification? 1 for yes.
  Reuse,      ///< Does the new object get the address that was freed last? 1 for yes.
  Completion, ///< Has the work that this call started completed by now? 1 for yes.
  Loader,     ///< Does this call take the dynamic loader's lock? 1 for yes.
  Fault,      ///< Does this fail? 0 for no, and else the kind of failure.
  Stale,      ///< How many stores before the latest is the one that this atomic load reads?
};

inline constexpr unsigned mostStoresBack = 7;

/// The kinds up to this one strike once. The others last.
inline constexpr unsigned lastPassingFault = 2;

/// What a thread is doing when it asks.
enum class PointKind : std::uint8_t {
  Call, ///< A call of the client's own, which `Point::call` tells apart.
  New,
  Free,
  Map,
  Tool,
  Lock,
  Unlock,
  Atomic,
  Wait,
  Notify,
  Spawn,
  Join,
  Load,
  Exit,
  Start, ///< It has started a group of threads, and waits for them.
  Block,
  End,
  Access, ///< A plain read or write, in instrumented code.
};

struct Point {
  PointKind operation;
  std::uint8_t call = 0;

  constexpr bool is(std::same_as<PointKind> auto... some) const {
    return ((operation == some) || ...);
  }
  /// Whether a thread starts, stops or ends here, so that a switch interrupts nothing.
  bool isBoundary() const { return is(PointKind::Start, PointKind::Block, PointKind::End); }
  friend auto operator<=>(const Point &, const Point &) = default;
};

/// Adds `value` to a hash. Order matters, and every bit of both reaches every bit of the result.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  hash = ((std::rotl(hash, 23) * 0x9E3779B97F4A7C15) + value + 1) * 0xBF58476D1CE4E5B9;
  hash = (hash ^ (hash >> 31)) * 0x94D049BB133111EB;
  return hash ^ (hash >> 29);
}

inline constexpr std::array<unsigned, 2> noOrYes{0, 1};

struct Question {
  Topic topic;
  Point point;
  /// The thread that asks.
  ThreadId thread;
  std::span<const unsigned> answers = noOrYes;
  /// The answer under which nothing unusual happens.
  unsigned usual = 0;
  /// For a switch in instrumented code, a hash of the calls that the thread is in. It differs from
  /// one process to the next.
  std::uint64_t site = 0;
  /// For a switch at a plain access.
  bool writes = false;
  /// For a switch: the thread is in code that is not instrumented.
  bool inPrebuiltCode = false;

  /// A reuse also takes N, for the Nth latest address. Only what a real driver did is logged so.
  bool allows(unsigned answer) const {
    answer = topic == Topic::Reuse ? std::min(answer, 1U) : answer;
    return std::ranges::find(answers, answer) != answers.end();
  }
  std::uint64_t hash() const {
    std::uint64_t all = mix(mix(static_cast<std::uint64_t>(topic), thread),
                            (static_cast<unsigned>(point.operation) << 8) | point.call);
    for (const unsigned answer : answers)
      all = mix(all, answer);
    return all;
  }
};

/// This base gives the usual answer to everything.
class Strategy {
public:
  virtual ~Strategy() = default;

  virtual unsigned choose(const Question &question) { return question.usual; }
  /// `thread` is about to act on `object`, which another thread may share. Null stands for all.
  virtual void touches(ThreadId /*thread*/, const void * /*object*/) {}
  /// `thread` was spinning, and has been made to give way.
  virtual void yields(ThreadId /*thread*/) {}
  /// Whether it may ever put a heap object where another stood.
  virtual bool mayReuse() const { return false; }
  /// Whether something real, such as a driver, may answer in its place.
  virtual bool acceptsRealAnswers() const { return false; }
};

} // namespace tenure::scheduler
