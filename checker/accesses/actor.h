// The checks that kernels, copies and the host have in common.
#pragma once

#include "item_order.h"
#include "tenure/validation/handle_tracker.h"

namespace tenure::checker {

enum class AccessKind : std::uint8_t { Read, Write, AtomicRead, AtomicWrite };

constexpr bool writes(AccessKind kind) {
  return kind == AccessKind::Write || kind == AccessKind::AtomicWrite;
}
constexpr bool isAtomic(AccessKind kind) { return kind >= AccessKind::AtomicRead; }

/// The accesses that one command makes at one place in the code.
struct Use {
  std::shared_ptr<Command> command;
  /// A return address; 0 for a copy or a fill.
  Address site;
  AccessKind kind;
  Scope scope;
};

/// The uses that may yet race, by rising numbers.
class UseTable {
public:
  std::uint32_t add(Use use) {
    uses_.push_back(std::move(use));
    return next() - 1;
  }
  const Use &operator[](std::uint32_t number) const { return uses_[number - floor_]; }
  /// Those below it happen before all that is to come.
  std::uint32_t floor() const { return floor_; }
  std::uint32_t next() const { return floor_ + static_cast<std::uint32_t>(uses_.size()); }
  void dropBefore(std::uint64_t horizon) {
    for (; !uses_.empty() && uses_.front().command->seenAt < horizon; ++floor_)
      uses_.pop_front();
  }

private:
  std::deque<Use> uses_;
  std::uint32_t floor_ = 1;
};

/// An allocation, a device global, or a piece of local memory.
struct Region {
  bool contains(Address address, std::size_t bytes) const {
    return address - begin < size && bytes <= size - (address - begin);
  }
  /// Such as "memory#2 (400 bytes of device memory)".
  std::string name() const;

  Address begin = 0;
  std::size_t size = 0;
  /// Null for local memory.
  Ref owner = nullptr;
  /// Null if it is freed.
  std::shared_ptr<Shadow> shadow = nullptr;
};

/// A command, or the host, while it holds the lock of the shadows.
class Actor {
public:
  Actor(UseTable &uses, std::shared_ptr<Command> command)
      : uses(uses), command(std::move(command)) {
    refresh();
  }
  Actor(const Actor &) = delete;
  Actor &operator=(const Actor &) = delete;
  /// Reports how often each mistake was repeated.
  ~Actor();

  /// Call it after others have had the lock.
  void refresh() { floor_ = uses.floor(), ownFrom_ = uses.next(), latestFollowed_ = 0; }

  /// Checks an access for races and records it. A write also counts as initialising.
  void access(const Region &region, std::size_t offset, std::size_t size, std::uint32_t use);
  /// The same for elements of `1 << shift` bytes, which the work-items from `order.item` on
  /// accessed in turn.
  void accessStream(const Region &region, std::size_t offset, std::size_t size, unsigned shift,
                    std::uint32_t use);
  /// The same for one cell, with no regard to initialising.
  template <bool PlainWrite>
  [[gnu::always_inline]] void accessCell(const Region &region, ShadowPage &page, std::size_t cell,
                                         std::uint32_t use) {
    const Stamp now{use, order.item, order.phase};
    Stamp *const written = page.layers[0].get(), *const others = page.layers[1].get();
    if (written != nullptr && !follows(written[cell])) [[unlikely]]
      race(region, written[cell], use);
    if constexpr (PlainWrite) {
      for (std::size_t layer = 1; layer < ShadowPage::mostLayers && page.layers[layer]; ++layer)
        if (!follows(page.layers[layer][cell])) [[unlikely]]
          race(region, page.layers[layer][cell], use);
      (written != nullptr ? written : page.addLayer(0))[cell] = now;
    } else if (Stamp *const more = page.layers[2].get();
               others == nullptr || page.layers[3] || !isSpare(others[cell]) ||
               (more != nullptr && !isSpare(more[cell]))) {
      addBeside(region, page, cell, now);
    } else if (others[cell].use < floor_ || order.follows(others[cell])) {
      others[cell] = now;
    } else if (isOutOfTurn) {
      (more != nullptr ? more : page.addLayer(2))[cell] = now;
    }
  }

  /// Reports a mistake of the running access, unless it is a repetition. `describe` is called only
  /// then, and completes "a write of 4 bytes by work-item 5 ...".
  void report(model::Rule rule, std::uint32_t use, std::size_t size, const Ref &owner,
              const std::function<std::string()> &describe);
  /// Counts the running access as a repetition, if its place has had a mistake of that rule.
  bool repeats(model::Rule rule, Address site, Address otherSite = 0);
  void reportFirst(Address site, Address otherSite, Diagnostic diagnostic);

  /// Such as "work-item (3, 17)".
  static std::string nameOf(const Command &command, std::uint32_t item);
  /// The stack of the running code, from `site` outwards.
  static validation::CallOrigin stackFrom(Address site);

  UseTable &uses;
  const std::shared_ptr<Command> command;
  /// For any command but a kernel, it has one work-item.
  ItemOrder order;
  /// Set if all its accesses but plain writes are plain reads, of which no two conflict.
  bool onlyPlain = false;
  /// Set if its accesses are not checked in the order of the work-items. Then two readers are kept.
  bool isOutOfTurn = false;

private:
  [[gnu::always_inline]] bool follows(Stamp earlier) {
    if (earlier.use < floor_)
      return true;
    return earlier.use >= ownFrom_ ? order.follows(earlier)
                                   : earlier.use == latestFollowed_ || followsOther(earlier);
  }
  /// Whether a plain read can take no harm from it, and one like it may stand for it.
  bool isSpare(Stamp other) const {
    return other.use < floor_ || (onlyPlain && !order.synchronises && other.use >= ownFrom_);
  }
  bool followsOther(Stamp earlier);
  bool conflicts(const Use &earlier, std::uint32_t item, const Use &now) const;
  void addBeside(const Region &region, ShadowPage &page, std::size_t cell, Stamp now);
  void race(const Region &region, Stamp earlier, std::uint32_t use);

  std::uint32_t floor_ = 0, ownFrom_ = 0, latestFollowed_ = 0;
  std::map<std::tuple<model::Rule, Address, Address>, std::pair<Diagnostic, std::uint64_t>>
      mistakes_;
};

} // namespace tenure::checker
