// One offload call and the objects that it names, whether it came through `Offload`, through
// liboffload's C API or from a trace.
#pragma once

#include "tenure/models/life.h"
#include "tenure/validation/op.h"

#include <boost/container/small_vector.hpp>

#include <list>

namespace tenure::validation {

using Address = std::uintptr_t;

/// Identifies a call in a diagnostic. Whoever records the call numbers its position and stack.
struct CallOrigin {
  /// Outlives the tracker. Null if the call was not seen.
  const char *function = nullptr;
  std::uint64_t position = 0;
  std::uint32_t thread = 0, stack = 0;
};

struct Object;
struct Stream;
using Ref = std::shared_ptr<Object>;

/// What the tracker knows of one handle or allocation, alive or destroyed.
struct Object {
  HandleKind kind;
  std::uint64_t number;
  Address address;
  /// For a checker that gives the program other handles than the driver's.
  Address driverHandle = 0;
  model::Life<model::HandleLife> life;
  CallOrigin made, used, destroyed;
  /// Null, or zero, where there is none or it is not known.
  Ref context;
  Address device = 0;
  /// A symbol's program, or an event's queue.
  Ref source;
  /// The object that had its address before, if any.
  Ref predecessor;
  /// Of a queue or an event. An event completes with the work numbered `ticket`.
  std::shared_ptr<Stream> stream;
  std::uint64_t ticket = 0;
  /// Of memory.
  std::size_t size = 0;
  bool deviceOnly = false;
  /// A call to destroy it was refused, so the driver still has it.
  bool destroyRefused = false;
  /// It was destroyed under work for which there had been only waits that failed.
  bool destroyedOnFailedWait = false;
  /// How many queues have unfinished work that uses it.
  std::size_t holds = 0;
  /// Of a context: how many programs and allocations it has freed, and how many of its objects have
  /// `destroyRefused`.
  std::uint64_t frees = 0, refusedChildren = 0;
  /// Of a program: where its symbols and globals are.
  std::vector<Address> parts;
  /// Of a context: what is still to be destroyed in it, oldest first.
  std::list<Object *> children;
  std::list<Object *>::iterator inContext, inTracker;

  /// What the checks of accesses keep about it (`checker/accesses/`).
  std::shared_ptr<void> attachment;

  /// Such as "queue#2".
  std::string label() const;
  /// A symbol lives as long as its program.
  const Object &owner() const { return kind == HandleKind::Symbol && source ? *source : *this; }
  bool isDestroyed() const { return owner().life.is(model::HandleLife::State::Destroyed); }
};

struct CallRecord {
  template <class T> using Few = boost::container::small_vector<T, 4>;
  struct Named {
    HandleKind kind;
    Address address;
    /// Filled in by the tracker.
    Ref object;
  };

  CallOrigin site;
  Effect effect = Effect::Query;
  /// What it creates or destroys.
  std::optional<HandleKind> kind;
  Few<Named> handles;
  /// The device on which it creates something, or launches.
  Address device = 0;
  /// What its work reads or writes.
  Few<Address> pointers;
  /// Of an allocation or a global.
  std::size_t size = 0;
  /// The allocation is device memory, which only its own context can reach.
  bool deviceOnly = false;

  /// What it returned. `driverStopped` means that the driver said that it is not running.
  bool ok = false, answer = false, deviceLost = false, driverStopped = false;
  Address made = 0;

  /// Filled in by the validator: the rule for which it goes no further; or that it breaks a rule,
  /// but goes on because that is suppressed.
  std::optional<model::Rule> refusal;
  bool waived = false;
  /// Filled in by the tracker: the allocations and programs that its work uses; the number of the
  /// queue's latest work when it began; and what it created, or what a last shutdown found alive.
  Few<Ref> used;
  std::uint64_t ticket = 0;
  std::vector<Ref> results;

  /// Filled in only for a report. The times are in nanoseconds. `result` is the name of the
  /// driver's code, and is empty if the call never returned.
  std::uint64_t process = 0, began = 0, ended = 0;
  std::string result;

  /// The first object of a kind that it names, or null.
  const Ref &object(std::optional<HandleKind> wanted) const;
  /// The objects that it is about, devices aside.
  std::vector<Ref> objects() const;
  /// Such as "olCreateEvent queue#1 → event#4".
  std::string text() const;
  /// The object that it destroys, or null.
  const Ref &destroyed() const { return object(effect == Effect::Destroy ? kind : std::nullopt); }
};

/// A broken rule, and the calls that led to it.
struct Diagnostic : model::Violation {
  struct Note {
    /// Such as "queue#2 was destroyed".
    std::string text;
    CallOrigin site;
  };
  std::vector<Note> notes;
};

} // namespace tenure::validation
