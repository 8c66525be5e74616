#include "sycl/storage.h"

#include "base/text.h"
#include "sycl/command_dispatcher.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>

namespace sycl::detail {

struct Storage::Transfer {
  std::vector<EventState> writers;
  std::vector<std::pair<std::shared_ptr<const Replica>, std::vector<ByteRange>>> bySource;
};

bool Storage::Segment::isIn(const Replica &replica) const {
  return llvm::is_contained(holders, &replica);
}

const Replica &Storage::Segment::source() const {
  return **std::ranges::min_element(holders, {}, &Replica::onDevice);
}

Storage::Storage(size_t size, size_t alignment, HostData host, AllocateOnHost allocate,
                 const property_list &properties)
    : size(size), properties(properties), alignment_(alignment), allocate_(std::move(allocate)),
      segments_{{0, {}}, {size, {}}} {
  if (properties.has_property<property::buffer::use_mutex>())
    userMutex_ = properties.get_property<property::buffer::use_mutex>().get_mutex_ptr();
  if (host.kind == HostData::Kind::None)
    return;
  replicas_.push_back(std::make_shared<Replica>(host.data, std::move(host.owner)));
  (host.kind == HostData::Kind::Constant ? constant_ : host_) = replicas_.back();
  segments_[0].holders.push_back(replicas_.back().get());
}

std::shared_ptr<Replica> Storage::allocateOnHost(const AllocateOnHost &allocate) const {
  std::shared_ptr<void> memory;
  try {
    constexpr size_t cacheLine = 64; // A reinterpretation may need more than the element does.
    const std::align_val_t alignment{std::max(alignment_, cacheLine)};
    if (size > PTRDIFF_MAX)
      throw std::bad_alloc();
    if (allocate)
      memory = allocate(size);
    else
      memory = {::operator new(size, alignment),
                [alignment](void *old) { ::operator delete(old, alignment); }};
  } catch (const std::bad_alloc &) {
    std::throw_with_nested(
        exception(errc::memory_allocation,
                  tenure::concat("no room on the host for a buffer of ", size, " bytes")));
  }
  return std::make_shared<Replica>(memory.get(), memory);
}

std::shared_ptr<Replica> Storage::onHost() {
  std::shared_ptr<Replica> fresh;
  std::unique_lock lock(mutex_);
  if (!host_) {
    lock.unlock();
    fresh = allocateOnHost(allocate_);
    lock.lock();
  }
  if (!host_) {
    replicas_.push_back(fresh);
    host_ = fresh;
  }
  return host_;
}

std::shared_ptr<Replica> Storage::onDevice(const context &in, const device &target) {
  std::shared_ptr<Replica> fresh;
  std::vector<std::shared_ptr<Replica>> dropped;
  for (;; fresh = std::make_shared<Replica>(in, target, size, alignment_)) {
    const std::scoped_lock lock(mutex_);
    for (const std::shared_ptr<Replica> &replica : replicas_)
      if (replica->isFor(in, target))
        return replica;
    if (fresh) {
      dropUnusable(dropped);
      return replicas_.emplace_back(fresh);
    }
  }
}

/// A replica holds its context, so a buffer that meets a new context in each round would keep them
/// all.
void Storage::dropUnusable(std::vector<std::shared_ptr<Replica>> &dropped) {
  dropped.reserve(replicas_.size());
  std::erase_if(replicas_, [&](std::shared_ptr<Replica> &replica) {
    const auto hasOnlyCopy = [&](const Segment &segment) {
      return segment.holders.size() == 1 && segment.isIn(*replica);
    };
    if (!replica->outlivedContext() || replica.use_count() != 1 || any({0, size}, hasOnlyCopy))
      return false;
    for (auto &[begin, segment] : segments_)
      llvm::erase(segment.holders, replica.get());
    dropped.push_back(std::move(replica));
    return true;
  });
}

std::shared_ptr<Replica> Storage::constantWith(const ByteRange &bytes) {
  const std::scoped_lock lock(mutex_);
  const auto changed = [&](const Segment &segment) { return !segment.isIn(*constant_); };
  return constant_ && !any(bytes, changed) ? constant_ : nullptr;
}

bool Storage::any(const ByteRange &bytes, Wanted wanted) const {
  if (bytes.size() != 0)
    for (auto at = std::prev(segments_.upper_bound(bytes.begin)); at->first < bytes.end; ++at)
      if (wanted(at->second))
        return true;
  return false;
}

std::ranges::subrange<Storage::Segments::iterator> Storage::split(const ByteRange &bytes) {
  const auto at = [&](size_t offset) {
    const auto before = std::prev(segments_.upper_bound(offset));
    return before->first == offset ? before : segments_.emplace(offset, before->second).first;
  };
  if (bytes.size() == 0)
    return {segments_.end(), segments_.end()};
  return {at(bytes.begin), at(bytes.end)};
}

Storage::Transfer Storage::plan(const ByteRange &bytes, Wanted wanted) {
  Transfer transfer;
  const auto all = split(bytes);
  for (auto at = all.begin(); at != all.end(); ++at) {
    const Segment &segment = at->second;
    if (!wanted(segment))
      continue;
    transfer.writers.push_back(segment.writer);
    const auto isSource = [&](const auto &replica) { return replica.get() == &segment.source(); };
    auto from =
        std::ranges::find_if(transfer.bySource, [&](auto &known) { return isSource(known.first); });
    if (from == transfer.bySource.end())
      from = transfer.bySource.insert(from, {*std::ranges::find_if(replicas_, isSource), {}});
    std::vector<ByteRange> &parts = from->second;
    if (parts.empty() || parts.back().end != at->first)
      parts.push_back({at->first, at->first});
    parts.back().end = std::next(at)->first;
  }
  return transfer;
}

void Storage::run(const Transfer &transfer, const Replica &to, size_t base) {
  std::list<tenure::Queue> unfinished;
  try {
    for (const EventState &writer : transfer.writers)
      wait(writer);
    for (const auto &[source, parts] : transfer.bySource)
      to.copyFrom(*source, parts, base, unfinished);
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    unfinished_.splice(unfinished_.end(), unfinished);
    anyUnfinished_ = !unfinished_.empty();
    if (saveFailure_)
      std::rethrow_exception(saveFailure_);
    throw;
  }
}

void Storage::finishCopies() {
  while (anyUnfinished_) {
    std::list<tenure::Queue> finished;
    std::unique_lock lock(mutex_);
    if (unfinished_.empty())
      return;
    const tenure::Queue oldest = unfinished_.front();
    lock.unlock();
    try {
      tenure::core::waitForAll(oldest);
    } catch (const tenure::Error &error) {
      if (error.code() != tenure::Errc::DeviceLost)
        translate(error);
    }
    lock.lock();
    if (!unfinished_.empty() &&
        tenure::Access::state(unfinished_.front()) == tenure::Access::state(oldest))
      finished.splice(finished.end(), unfinished_, unfinished_.begin());
    anyUnfinished_ = !unfinished_.empty();
    lock.unlock();
  }
}

void Storage::copyTo(const Replica &to, const ByteRange &bytes, Wanted wanted) {
  Transfer transfer;
  std::unique_lock lock(mutex_);
  if (!any(bytes, wanted))
    return;
  // This thread may be a mover itself, if it called `exit` from inside a copy.
  const std::thread::id self = std::this_thread::get_id();
  while (any(bytes, [&](const Segment &segment) {
    return wanted(segment) && segment.mover != std::thread::id() && segment.mover != self;
  }))
    moved_.wait(lock);
  transfer = plan(bytes, wanted);
  for (auto &[begin, segment] : split(bytes))
    if (wanted(segment))
      segment.mover = self;
  const llvm::scope_exit release([&] {
    if (!lock)
      lock.lock();
    for (auto &[begin, segment] : split(bytes))
      if (segment.mover == self)
        segment.mover = {};
    moved_.notify_all();
  });
  lock.unlock();
  run(transfer, to, 0);
  lock.lock();
  for (auto &[begin, segment] : split(bytes))
    if (segment.mover == self) {
      segment.holders.push_back(&to);
      segment.writer = {}; // `transfer` holds it until the lock is released.
    }
}

bool Storage::needsAnotherDevice(const Replica &to, const ByteRange &bytes) {
  const std::scoped_lock lock(mutex_);
  return any(bytes, [&](const Segment &segment) {
    return segment.isMissingFrom(to) && segment.source().onDevice();
  });
}

void Storage::update(const Replica &to, const ByteRange &bytes) {
  const auto missing = [&](const Segment &segment) { return segment.isMissingFrom(to); };
  if (const std::scoped_lock lock(mutex_); !any(bytes, missing))
    return;
  if (to.onDevice() && needsAnotherDevice(to, bytes))
    copyTo(*onHost(), bytes,
           [&](const Segment &segment) { return missing(segment) && segment.source().onDevice(); });
  copyTo(to, bytes, missing);
}

void Storage::copyOut(const ByteRange &bytes, void *to) {
  Transfer transfer;
  {
    const std::scoped_lock lock(mutex_);
    transfer = plan(bytes, [](const Segment &segment) { return !segment.holders.empty(); });
  }
  run(transfer, Replica(to, nullptr), bytes.begin);
}

/// Not to `host_`: a buffer that is never destroyed may have outlived the user's memory.
void Storage::save() noexcept try {
  const auto onlyOnDevices = [](const Segment &segment) {
    return !segment.holders.empty() && segment.source().onDevice();
  };
  if (const std::scoped_lock lock(mutex_); !any({0, size}, onlyOnDevices))
    return;
  const std::shared_ptr<Replica> saved = allocateOnHost({});
  {
    const std::scoped_lock lock(mutex_);
    replicas_.push_back(saved);
  }
  copyTo(*saved, {0, size}, onlyOnDevices);
} catch (...) {
  const std::scoped_lock lock(mutex_);
  saveFailure_ = std::current_exception();
}

void Storage::prepareWrite(const ByteRange &bytes) {
  const std::scoped_lock lock(mutex_);
  split(bytes);
}

void Storage::markWritten(const Replica &in, const ByteRange &bytes, const EventState &writer) {
  Segments dropped;
  EventState previous = writer;
  const std::scoped_lock lock(mutex_);
  const auto all = split(bytes);
  if (all.empty())
    return;
  for (auto at = std::next(all.begin()); at != all.end();)
    dropped.insert(dropped.end(), segments_.extract(at++));
  Segment &segment = all.begin()->second;
  segment.holders.assign(1, &in);
  segment.mover = {};
  std::swap(segment.writer, previous);
}

void Storage::preferSharedMemory(const ByteRange &bytes) {
  if (userMutex_ == nullptr)
    return;
  const std::scoped_lock lock(mutex_);
  for (auto &[begin, segment] : split(bytes))
    if (host_ && segment.isIn(*host_))
      segment.holders.assign(1, host_.get());
}

void Storage::markDoubtful(const Replica &in, const ByteRange &bytes) {
  const std::scoped_lock lock(mutex_);
  for (auto &[begin, segment] : split(bytes))
    if (segment.holders.size() > 1)
      llvm::erase(segment.holders, &in);
}

} // namespace sycl::detail
