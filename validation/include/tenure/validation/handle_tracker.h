#pragma once

#include "tenure/validation/call_record.h"

#include <cstring>
#include <map>
#include <unordered_map>
#include <unordered_set>

namespace tenure::validation {

/// A launch uses the memory that the aligned words of its arguments point into.
template <class Visit> void forEachWord(const void *bytes, std::size_t size, const Visit &visit) {
  for (std::size_t at = 0; at + sizeof(Address) <= size; at += sizeof(Address)) {
    Address word = 0;
    std::memcpy(&word, static_cast<const char *>(bytes) + at, sizeof word);
    visit(word);
  }
}

/// Every live object, the work in flight, and the objects that were destroyed most recently.
class HandleTracker {
public:
  /// How many destroyed objects of each kind are remembered. The use of an older one is still
  /// reported, without its history, unless another object has taken its address.
  static constexpr std::size_t remembered = 4096;

  /// With `midway`, earlier calls are missing: an unknown handle is taken for a live object.
  explicit HandleTracker(bool midway = false) : midway_(midway) {}
  HandleTracker(const HandleTracker &) = delete;
  HandleTracker &operator=(const HandleTracker &) = delete;
  ~HandleTracker();

  /// Throws the `Diagnostic` if the call breaks a rule. A destroy call takes effect here.
  void before(CallRecord &call);
  void after(CallRecord &call);
  /// If `before` threw for a destroy call, one of these follows. After `refuseDestroy` the object
  /// stays alive, but is no leak and does not keep its context from being destroyed.
  void refuseDestroy(const CallRecord &call);
  void applyDestroy(const CallRecord &call);
  /// Counts the work of `device` as finished; with zero, all work.
  void finishAll(Address device);

  std::size_t starts() const { return starts_; }
  const CallOrigin &started() const { return started_; }
  /// What would leak if the run ended now, oldest first.
  std::vector<Ref> alive() const;

  Ref find(Address address) const;
  /// The allocation, or the program of the global, that `address` points or last pointed into.
  const Object *ownerOf(Address address) const;
  /// An allocation, a global, or with no owner the gap between two.
  struct Extent {
    Address begin, end;
    Ref owner;
  };
  Extent extentAt(Address address) const;
  void addGlobal(const Ref &program, Address start, std::size_t size);
  /// Adds `pointer` to what `call` uses, if it points into an allocation or a global. The host may
  /// have got the address of a destroyed one, which so counts only if `isReserved(object)`.
  void addPointer(CallRecord &call, Address pointer, const auto &isReserved) const {
    if (const Object *owner = ownerOf(pointer);
        owner && (!owner->isDestroyed() || isReserved(*owner)))
      call.pointers.push_back(pointer);
  }
  std::size_t livePrograms() const { return livePrograms_; }
  /// How many unknown handles were taken for live objects.
  std::size_t adopted() const { return adopted_; }

private:
  void use(const CallRecord &call, CallRecord::Named &named);
  void useMemory(CallRecord &call) const;
  void destroy(const Ref &object, const CallOrigin &site);
  void forgetOldest(HandleKind kind);
  Ref make(HandleKind kind, Address address, const CallOrigin &site, const Ref &context);
  void create(CallRecord &call);
  void cover(Address start, std::size_t size, const Ref &owner);
  void enqueue(const CallRecord &call, const std::shared_ptr<Stream> &stream);
  void finish(const std::shared_ptr<Stream> &stream, std::uint64_t ticket);
  bool onlyFailedWaitsHold(const Object &object) const;

  struct Range {
    Address end;
    Ref owner;
  };
  const Range *rangeAt(Address address) const;

  bool midway_;
  std::size_t starts_ = 0;
  CallOrigin started_, stopped_;
  std::unordered_map<Address, Ref> objects_;
  /// Allocations and globals, by where they start.
  std::map<Address, Range> ranges_;
  /// All but symbols, oldest first.
  std::list<Object *> alive_;
  std::unordered_set<std::shared_ptr<Stream>> busy_;
  struct History {
    std::uint64_t made = 0;
    std::list<Ref> destroyed;
    /// Some destroyed objects are no longer remembered.
    bool truncated = false;
  };
  std::map<HandleKind, History> histories_;
  std::size_t livePrograms_ = 0, adopted_ = 0;
};

} // namespace tenure::validation
