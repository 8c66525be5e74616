// The rules for offload calls, whichever way the calls arrive: through a `Ledger`, through
// liboffload's C API, or from a trace.
#pragma once

#include "tenure/models/life.h"
#include "tenure/offload.h"

#include <boost/container/small_vector.hpp>

#include <cstring>
#include <list>
#include <map>
#include <unordered_map>
#include <unordered_set>

namespace tenure::mock {

using Address = std::uintptr_t;

/// A launch uses the memory that the aligned words of its arguments point into.
template <class Visit> void forEachWord(const void *bytes, std::size_t size, const Visit &visit) {
  for (std::size_t at = 0; at + sizeof(Address) <= size; at += sizeof(Address)) {
    Address word = 0;
    std::memcpy(&word, static_cast<const char *>(bytes) + at, sizeof word);
    visit(word);
  }
}

/// One call, as a finding points to it. Only `function` means anything here.
struct Site {
  /// Outlives the books. Null if the call was not seen.
  const char *function = nullptr;
  std::uint64_t position = 0;
  std::uint32_t thread = 0, stack = 0;
};

/// What a call does to the objects that it names.
enum class Act : std::uint8_t {
  Start,
  Stop,
  Look,
  Make,
  Destroy,
  /// Adds work to its queue; without one, the work is done when the call returns.
  Enqueue,
  /// Waits for its queue or its event.
  Wait,
  /// Asks whether that wait would be over.
  Poll,
  /// Tells where a global is.
  Expose,
};

struct Object;
struct Stream;
using Ref = std::shared_ptr<Object>;

struct Object {
  HandleKind kind;
  std::uint64_t number;
  Address address;
  /// For whoever hands out addresses of their own: the driver's.
  Address behind = 0;
  model::Life<model::HandleLife> life;
  Site made, used, destroyed;
  /// Null, or zero, where there is none or it is not known.
  Ref context;
  Address device = 0;
  /// A symbol's program, or an event's queue.
  Ref source;
  /// What stood at its address before, if anything did.
  Ref predecessor;
  /// Of a queue or an event, which stands at `ticket`.
  std::shared_ptr<Stream> stream;
  std::uint64_t ticket = 0;
  /// Of memory.
  std::size_t size = 0;
  bool deviceOnly = false;
  /// A destroy call was refused: for it, and for something in it.
  bool spared = false, keepsSpared = false;
  /// How many queues have unfinished work that uses it.
  std::size_t holds = 0;
  /// Of a context: how many programs and allocations it has freed.
  std::uint64_t frees = 0;
  /// Of a program: where its symbols and globals are.
  std::vector<Address> parts;
  /// Of a context: what is still to be destroyed in it, oldest first.
  std::list<Object *> children;
  std::list<Object *>::iterator inContext, inBooks;

  std::string label() const;
  /// A symbol lives as long as its program.
  const Object &owner() const { return kind == HandleKind::Symbol && source ? *source : *this; }
  bool isDestroyed() const { return owner().life.is(model::HandleLife::State::Destroyed); }
};

template <class T> using Few = boost::container::small_vector<T, 4>;

/// A call, in the terms of the rules.
struct Deed {
  struct Named {
    HandleKind kind;
    Address address;
    /// Filled in by `before`.
    Ref object;
  };

  Site site;
  Act act = Act::Look;
  /// What it makes or destroys.
  HandleKind kind = HandleKind::Device;
  Few<Named> handles;
  /// Where it makes something, or launches.
  Address device = 0;
  /// What its work reads or writes.
  Few<Address> pointers;
  /// Of an allocation or a global.
  std::size_t size = 0;
  /// The host cannot reach the allocation, so no other context has a use for it.
  bool deviceOnly = false;

  /// What it returned.
  bool ok = false, answer = false, deviceLost = false;
  Address made = 0;

  /// Filled in by the books: the allocations and programs that its work uses; the queue's ticket
  /// when it began; and what it made, or what a last shutdown found alive.
  Few<Ref> used;
  std::uint64_t ticket = 0;
  std::vector<Ref> results;

  /// The first object of a kind that it names, or null.
  const Ref &object(HandleKind wanted) const;
};

/// A violation, and the calls that led to it.
struct Breach : model::Violation {
  struct Scene {
    /// Such as "queue#2 was destroyed".
    std::string role;
    Site site;
  };
  std::vector<Scene> scenes;
};

/// Every live object, the work in flight, and the objects that were destroyed most recently.
class Books {
public:
  /// How many destroyed objects of each kind are remembered. The use of an older one is still
  /// found, unless its address has been given to another, but nothing can be told of it.
  static constexpr std::size_t remembered = 4096;

  /// With `midway`, earlier calls are missing: an unknown handle is taken for a live object.
  explicit Books(bool midway = false) : midway_(midway) {}
  Books(const Books &) = delete;
  Books &operator=(const Books &) = delete;
  ~Books();

  /// Throws the `Breach` if the call breaks a rule. A destroy call takes effect here.
  void before(Deed &deed);
  void after(Deed &deed);
  /// For a destroy call that `before` refused. The object stays, but is no leak, and no longer
  /// keeps its context from going.
  void spare(const Deed &deed);
  /// For one that reached the driver all the same.
  void carryOut(const Deed &deed);
  /// Counts the work of `device` as finished; with zero, all work.
  void finishAll(Address device);

  std::size_t starts() const { return starts_; }
  /// What would leak if the run ended now, oldest first.
  std::vector<Ref> alive() const;
  static Breach leakOf(const Object &object, std::string_view when);
  /// The leak of the offload layer itself.
  Breach neverShutDown() const;

  Ref find(Address address) const;
  /// The allocation, or the program of the global, that `address` points or last pointed into.
  const Object *ownerOf(Address address) const;
  std::size_t livePrograms() const { return livePrograms_; }
  std::size_t adopted() const { return adopted_; }

private:
  void use(const Deed &deed, Deed::Named &named);
  void useMemory(Deed &deed) const;
  void destroy(const Ref &object, const Site &site);
  void forgetOldest(HandleKind kind);
  Ref make(HandleKind kind, Address address, const Site &site, const Ref &context);
  void create(Deed &deed);
  void cover(Address start, std::size_t size, const Ref &owner);
  void enqueue(const Deed &deed, const std::shared_ptr<Stream> &stream);
  void finish(const std::shared_ptr<Stream> &stream, std::uint64_t ticket);

  struct Range {
    Address end;
    Ref owner;
  };
  const Range *rangeAt(Address address) const;

  bool midway_;
  std::size_t starts_ = 0;
  Site started_, stopped_;
  std::unordered_map<Address, Ref> objects_;
  /// Allocations and globals, by where they start.
  std::map<Address, Range> ranges_;
  /// All but symbols, oldest first.
  std::list<Object *> alive_;
  std::unordered_set<std::shared_ptr<Stream>> busy_;
  struct Census {
    std::uint64_t made = 0;
    std::list<Ref> destroyed;
    bool forgetful = false;
  };
  Census &censusOf(HandleKind kind) { return censuses_[static_cast<std::size_t>(kind)]; }
  std::array<Census, static_cast<std::size_t>(HandleKind::Memory) + 1> censuses_;
  std::size_t livePrograms_ = 0, adopted_ = 0;
};

} // namespace tenure::mock
