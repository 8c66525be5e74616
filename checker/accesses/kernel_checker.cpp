// The checks of one run of an instrumented kernel.
#include "access_checks.h"
#include "barrier_waits.h"
#include "kernel_crash.h"
#include "process_state.h"
#include "site_streams.h"

#include <fmt/core.h>

#include <dlfcn.h>
#include <link.h>

namespace tenure::checker {
namespace {

using model::Rule;
using on_device::AccessSite;
using on_device::MockGroup;

/// Whether the address is in an image of the mock's, and so a constant unless it is in a global.
bool isInImage(Address address, const void *ownCode) {
  dl_find_object found{};
  if (_dl_find_object(std::bit_cast<void *>(address), &found) != 0)
    return false;
  return (ownCode >= found.dlfo_map_start && ownCode < found.dlfo_map_end) ||
         std::string_view(found.dlfo_link_map->l_name)
             .starts_with(AccessChecks::get().imagePrefix());
}

class KernelChecker final : public CrashWatcher {
public:
  KernelChecker(std::shared_ptr<Command> command, const on_device::KernelDescription &kernel)
      : CrashWatcher(command), kernel_(kernel), actor_(checks_.uses, std::move(command)) {
    actor_.onlyPlain = true;
    actor_.isOutOfTurn = kernel.form == on_device::KernelForm::Row;
  }

  void beginGroup(MockGroup &group) override {
    group.check = actor_.isOutOfTurn ? checkInRow : check;
    itemInRow_ = &group.item;
    group.checker = this;
    Command &command = *actor_.command;
    std::ranges::copy(group.count, command.groups.begin());
    std::ranges::copy(group.size, command.groupSize.begin());
    const unsigned size = group.size[0] * group.size[1] * group.size[2];
    resumeGroup(group);
    group_->order.begin(
        (group.id[0] + (group.count[0] * (group.id[1] + (group.count[1] * group.id[2])))) * size,
        size, group.subGroupSize);
    group.item = group_->order.first;
    group_->barriers.begin(actor_.isOutOfTurn ? 0 : size);
    if (kernel_.imports) // The other library's barriers may be unseen.
      group_->barriers.excuse();
    for (const Region &local : group_->locals)
      local.shadow->reset();
  }

  void addLocalMemory(std::span<std::byte> memory) override {
    group_->locals.push_back({std::bit_cast<Address>(memory.data()), memory.size(), nullptr,
                              std::make_shared<Shadow>(memory.size(), kernel_.imports)});
  }

  void resumeGroup(const MockGroup &group) override { group_ = &groups_[&group]; }

  void resumeItem(unsigned linearId, const void *stackTop,
                  std::span<const std::byte> frame) override {
    actor_.order.resume(group_->order, linearId);
    stackTop_ = std::bit_cast<Address>(stackTop);
    frame_ = frame;
  }

  void takeIndex(std::uint64_t index) override {
    actor_.command->takesIndices = true;
    ItemOrder::Group &order = group_->order;
    if (order.latestPhase != 0 || !order.items.empty())
      order.begin(0, 1, 1);
    order.first = order.subGroups[0].first = static_cast<std::uint32_t>(index);
    actor_.order.resume(order, 0);
  }

  void passBarrier(unsigned first, unsigned count, bool wholeGroup) override {
    group_->barriers.pass(actor_, group_->order.first, first, count, wholeGroup);
    ItemOrder::passBarrier(group_->order, first, wholeGroup);
  }

  void abandonItem() override { group_->barriers.excuse(); }

  void giveWay() override {
    if (!checks_.giveWay())
      return;
    actor_.refresh();
    generation_ = ++generations;
    regions_.clear();
  }

private:
  struct Group {
    ItemOrder::Group order;
    std::deque<Region> locals;
    BarrierWaits barriers;
  };

  static void *check(void *checker, AccessSite *site, void *pointer, const void *base,
                     std::size_t size) {
    return checkFrom(__builtin_return_address(0), *static_cast<KernelChecker *>(checker), site,
                     pointer, base, size);
  }

  /// A site opens a stream with its first access, and after that when two in a row were in step.
  static void *checkInRow(void *checker, AccessSite *site, void *pointer, const void *base,
                          std::size_t size) {
    auto &self = *static_cast<KernelChecker *>(checker);
    const auto address = std::bit_cast<Address>(pointer);
    const Address origin = address - (size * *self.itemInRow_);
    self.actor_.order.item = static_cast<std::uint32_t>(*self.itemInRow_);
    if (site->stream.end != 0)
      self.streams_.close(*site);
    const bool isInStep = address == site->stream.next && origin == site->stream.origin;
    site->stream = {address + size, 0, 0, origin};
    if (isInStep || notesOf(*site).generation != self.generation_) [[unlikely]]
      return self.access(
          *site, __builtin_return_address(0), address, std::bit_cast<Address>(base), size,
          site->kind == AccessSite::Kind::Write ? AccessKind::Write : AccessKind::Read,
          Scope::System, /*mayOpenStream=*/true);
    return checkFrom(__builtin_return_address(0), self, site, pointer, base, size);
  }

  /// Most accesses are plain, in the same region as their site's last, and of exactly one cell.
  [[gnu::always_inline]] static void *checkFrom(const void *code, KernelChecker &self,
                                                AccessSite *site, void *pointer, const void *base,
                                                std::size_t size) {
    const SiteNotes &notes = notesOf(*site);
    const Address offset = std::bit_cast<Address>(pointer) - notes.begin;
    if (notes.generation == self.generation_ && offset < notes.size &&
        size <= notes.size - offset &&
        (std::bit_cast<Address>(base) == notes.base ||
         std::bit_cast<Address>(base) - notes.begin < notes.size)) [[likely]] {
      ShadowPage &page = notes.pages[offset / ShadowPage::bytes];
      const std::size_t first = offset % ShadowPage::bytes, cell = first >> page.shift;
      if (size == std::size_t{1} << page.shift && (first & (size - 1)) == 0) [[likely]] {
        if (site->kind == AccessSite::Kind::Write) {
          self.actor_.accessCell<true>(*notes.region, page, cell, notes.use);
          if (page.unwritten != 0)
            page.setWritten(first, size);
          return pointer;
        }
        if (page.unwritten == 0 || page.countUnwritten(first, size) == 0) {
          self.actor_.accessCell<false>(*notes.region, page, cell, notes.use);
          return pointer;
        }
      }
    }
    return self.checkAny(*site, code, std::bit_cast<Address>(pointer), std::bit_cast<Address>(base),
                         size);
  }

  [[gnu::noinline]] void *checkAny(AccessSite &site, const void *code, Address address,
                                   Address base, std::size_t size) {
    using enum AccessSite::Kind;
    if (site.kind == Describe) {
      described_ = size;
    } else if (site.kind == Barrier) {
      group_->barriers.arrive(actor_.order.item - group_->order.first,
                              {&site, std::bit_cast<Address>(code), size != 0});
    } else if (site.kind == Read || site.kind == Write || site.kind == Member) {
      return access(site, code, address, base, size,
                    site.kind == Write ? AccessKind::Write : AccessKind::Read, Scope::System);
    } else {
      return synchronise(site, code, address, base, size);
    }
    return nullptr;
  }

  void *synchronise(AccessSite &site, const void *code, Address address, Address base,
                    std::size_t size) {
    using enum AccessSite::Kind;
    // The second half of a compare-and-exchange has the scope of the first.
    const std::optional<std::size_t> described = std::exchange(described_, std::nullopt);
    if (described || site.kind != AtomicUpdate || address != latestAtomic_)
      scope_ = described ? static_cast<Scope>(*described % 8) : Scope::System;
    latestAtomic_ = site.kind == AtomicRead ? address : 0;
    if (site.kind != Fence && (size & ~AccessSite::outsideRange) == 0)
      return nullptr;
    constexpr std::size_t acquireOnly = 1, releaseOnly = 2;
    const std::size_t order = described.value_or(0) / 8;
    Command &command = *actor_.command;
    actor_.onlyPlain = actor_.onlyPlain && site.kind == Fence;
    if (site.kind == AtomicRead || site.kind == AtomicUpdate)
      actor_.order.readAtomic(address);
    if (site.acquires && order != releaseOnly) {
      actor_.order.acquire(scope_);
      command.acquires = std::max(command.acquires, scope_);
    }
    void *const result =
        site.kind == Fence
            ? nullptr
            : access(site, code, address, base, size,
                     site.kind == AtomicRead ? AccessKind::AtomicRead : AccessKind::AtomicWrite,
                     scope_);
    if (site.releases && order != acquireOnly) {
      actor_.order.release(scope_);
      command.releases = std::max(command.releases, scope_);
    }
    if (site.kind == AtomicWrite || site.kind == AtomicUpdate)
      actor_.order.writeAtomic(address, site.kind == AtomicUpdate);
    return result;
  }

  bool isPrivate(Address address) const {
    return (address >= std::bit_cast<Address>(__builtin_frame_address(0)) && address < stackTop_) ||
           address - std::bit_cast<Address>(frame_.data()) < frame_.size() ||
           address - std::bit_cast<Address>(scratch_.data()) < scratch_.size() * sizeof(Line);
  }

  /// Null if the address is in none.
  const Region *regionAt(Address address) {
    for (const Region &local : group_->locals)
      if (local.contains(address, 1))
        return &local;
    if (const auto next = regions_.upper_bound(address);
        next != regions_.begin() && std::prev(next)->second.contains(address, 1))
      return &std::prev(next)->second;
    Region found = checks_.regionAt(address);
    if (!found.owner)
      return nullptr;
    if (found.shadow)
      checks_.addUser(found, actor_.command);
    return &(regions_[found.begin] = std::move(found));
  }

  /// Empty if the kernel may use that memory.
  std::string whyInaccessible(const Object &owner) const {
    const Command &command = *actor_.command;
    if (owner.context && command.context && owner.context != command.context)
      return "belongs to another context";
    const bool isOfOneDevice = owner.deviceOnly || owner.kind == HandleKind::Program;
    return isOfOneDevice && owner.device != 0 && command.device != 0 &&
                   owner.device != command.device
               ? "belongs to another device"
               : "";
  }

  void *access(AccessSite &site, const void *code, Address address, Address base, std::size_t size,
               AccessKind kind, Scope scope, bool mayOpenStream = false) {
    const bool isOutsideRange = (size & AccessSite::outsideRange) != 0;
    size &= ~AccessSite::outsideRange;
    if (size == 0 || isPrivate(address))
      return std::bit_cast<void *>(address);
    SiteNotes &notes = notesOf(site);
    if (notes.generation != generation_ || notes.scope != scope)
      notes = {.generation = generation_,
               .use = checks_.uses.add({actor_.command, std::bit_cast<Address>(code), kind, scope}),
               .scope = scope};
    const Region *region = regionAt(address);
    // A pointer that has left its own region may well have come into another.
    if (const Region *own =
            region != nullptr && region->contains(base, 1) ? region : regionAt(base))
      region = own;
    // Freed memory's addresses may be an image's by now.
    if ((region == nullptr || (!region->shadow && region->owner->kind == HandleKind::Memory)) &&
        isInImage(address, code))
      return std::bit_cast<void *>(address);
    if (site.kind == AccessSite::Kind::Member) {
      if (region != nullptr && region->shadow && region->contains(address, size) && !isOutsideRange)
        checkWritten(site, *region, address, size);
      return nullptr;
    }
    if (!isValid(notes, region, address, size, isOutsideRange))
      return scratch(size);
    if (address % site.alignment != 0) {
      actor_.report(Rule::InaccessibleMemory, notes.use, size, region->owner, [&] {
        return fmt::format("is at offset {} of {}, which is not aligned to {} bytes",
                           address - region->begin, region->name(), site.alignment);
      });
      return scratch(size);
    }
    checkWritten(site, *region, address, size);
    if (!isAtomic(kind))
      notes = {generation_, region->begin, region->size, base, region, region->shadow->pages.data(),
               notes.use,   scope,         notes.strayed};
    if (!mayOpenStream || !streams_.open(site, address, base, size))
      actor_.access(*region, address - region->begin, size, notes.use);
    return std::bit_cast<void *>(address);
  }

  /// Reports the access if it is not.
  bool isValid(SiteNotes &notes, const Region *region, Address address, std::size_t size,
               bool isOutsideRange) {
    const auto refuse = [&](Rule rule, const Region *about,
                            const std::function<std::string()> &describe) {
      actor_.report(rule, notes.use, size, about != nullptr ? about->owner : nullptr, describe);
      notes.strayed = rule;
      return false;
    };
    if (region == nullptr) {
      if (notes.strayed && actor_.repeats(*notes.strayed, checks_.uses[notes.use].site))
        return false;
      if (const Region beside = checks_.regionAt(address, /*orBeside=*/true); beside.owner)
        return refuse(Rule::OutOfBounds, &beside,
                      [&] { return describeOutside(beside, address, size); });
      if (isOutsideRange)
        return refuse(Rule::OutOfBounds, nullptr, [] { return "is outside its accessor's range"; });
      return refuse(Rule::InaccessibleMemory, nullptr, [&] {
        return address < (Address{1} << 16)
                   ? "is through a null pointer"
                   : "is in no allocation: the host's own memory is out of a device's reach";
      });
    }
    if (!region->shadow)
      return refuse(Rule::UseAfterDestroy, region, [&] {
        return fmt::format("is in {}, which was {}", region->name(),
                           region->owner->kind == HandleKind::Memory ? "freed" : "unloaded");
      });
    if (!region->contains(address, size))
      return refuse(Rule::OutOfBounds, region,
                    [&] { return describeOutside(*region, address, size); });
    if (isOutsideRange)
      return refuse(Rule::OutOfBounds, region,
                    [&] { return "is outside its accessor's range, in " + region->name(); });
    if (const std::string why = region->owner ? whyInaccessible(*region->owner) : ""; !why.empty())
      return refuse(Rule::InaccessibleMemory, region,
                    [&] { return fmt::format("is in {}, which {}", region->name(), why); });
    return true;
  }

  void checkWritten(AccessSite &site, const Region &region, Address address, std::size_t size) {
    if (site.needs == AccessSite::Needs::None || kernel_.imports)
      return;
    const auto isMissing = [&] {
      const std::size_t missing = region.shadow->countUnwritten(address - region.begin, size);
      return site.needs == AccessSite::Needs::All ? missing != 0 : missing == size;
    };
    // A stream may have written it.
    if (isMissing() && (!streams_.closeAll() || isMissing()))
      actor_.report(Rule::UninitializedRead, notesOf(site).use, size, region.owner, [&] {
        return fmt::format("is at offset {} of {}, where nothing has been written",
                           address - region.begin, region.name());
      });
  }

  /// Zeros, which a faulty access gets in place of the memory. The compiler drops a longer one.
  void *scratch(std::size_t size) {
    constexpr std::size_t most = std::size_t{1} << 20;
    scratch_.reserve(most / sizeof(Line));
    scratch_.assign(((std::min(size, most) - 1) / sizeof(Line)) + 1, {});
    return scratch_.data();
  }

  struct alignas(256) Line {
    std::array<std::byte, 256> bytes;
  };

  /// The lock of the shadows guards it, and the notes of every site.
  static inline std::uint64_t generations = 0;

  AccessChecks &checks_ = AccessChecks::get();
  const std::scoped_lock<AccessChecks> lock_{checks_};
  const on_device::KernelDescription &kernel_;
  std::uint64_t generation_ = ++generations;
  Actor actor_;
  const std::uint64_t *itemInRow_ = nullptr;
  std::map<const MockGroup *, Group> groups_;
  Group *group_ = nullptr;
  /// Those that it has touched, by where they begin.
  std::map<Address, Region> regions_;
  Address stackTop_ = 0, latestAtomic_ = 0;
  std::span<const std::byte> frame_;
  std::optional<std::size_t> described_;
  Scope scope_ = Scope::System;
  std::vector<Line> scratch_;
  /// Last, because it uses the rest to close them.
  SiteStreams streams_{actor_};
};

} // namespace

std::unique_ptr<validation::KernelWatcher> checkKernel(std::shared_ptr<Command> command,
                                                       const on_device::KernelDescription &kernel) {
  return std::make_unique<KernelChecker>(std::move(command), kernel);
}

} // namespace tenure::checker
