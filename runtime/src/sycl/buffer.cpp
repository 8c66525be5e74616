// A buffer's beginning and end.
#include "base/text.h"
#include "sycl/command_dispatcher.h"

#include <unistd.h>
#include <unordered_set>

namespace sycl::detail {
namespace {

/// The buffers that exist, for `saveBuffersAtExit`. Never destroyed, because a static may be one.
struct LiveBuffers {
  std::mutex mutex;
  std::unordered_set<const BufferState *> all;
};

LiveBuffers &liveBuffers() {
  static auto *const live = new LiveBuffers;
  return *live;
}

/// The copy that ends a buffer.
struct WriteBack {
  void operator()() const {
    std::unique_lock<std::mutex> lock;
    if (std::mutex *mutex = storage->userMutex())
      lock = std::unique_lock(*mutex);
    if (to.address) {
      if (const std::shared_ptr<void> memory = to.address())
        storage->copyOut(bytes, memory.get());
      return;
    }
    const std::shared_ptr<Replica> host = storage->onHost();
    storage->update(*host, bytes);
    if (to.store)
      to.store(host->at(bytes.begin));
  }

  std::shared_ptr<Storage> storage;
  ByteRange bytes;
  /// If empty, the value stays in the memory that the buffer was made over.
  FinalData to;
};

std::shared_ptr<CommandDispatcher> lastQueueOf(Storage &storage) {
  const std::scoped_lock lock(storage.history.mutex);
  return storage.lastQueue;
}

void submitLater(const WriteBack &writeBack, const Events &earlier) {
  const std::shared_ptr<CommandDispatcher> queue = lastQueueOf(*writeBack.storage);
  if (!queue)
    return;
  Command later;
  later.earlier.append(earlier);
  later.action =
      Command::HostTask([writeBack](const interop_handle & /*handles*/) { writeBack(); });
  queue->submit(later);
}

/// For a buffer whose end has failed. The user may free the host's memory next, so this still waits
/// for whatever may touch that. It needs no memory.
void leaveHostMemory(Storage &storage, const ByteRange &bytes) noexcept {
  try {
    for (;;) {
      const EventState next =
          (void(std::scoped_lock(storage.history.mutex)), storage.history.findUnissued(bytes));
      if (!next.node || !next.node->graph->await(*next.node))
        break;
    }
    storage.finishCopies();
  } catch (...) { // NOLINT(bugprone-empty-catch): the first error is the one to report.
  }
}

void reportFor(Storage &storage, const std::exception_ptr &error) noexcept {
  if (const std::shared_ptr<CommandDispatcher> queue = lastQueueOf(storage))
    queue->reportAsync(error);
  else
    printUnhandled(error);
}

} // namespace

BufferState::BufferState(const Region &all, size_t alignment, HostData host,
                         AllocateOnHost allocate, const property_list &properties)
    : bytes{0, bytesIn(all)}, hostKind(host.kind), hostOwner(host.owner),
      storage(std::make_shared<Storage>(bytes.end, alignment, std::move(host), std::move(allocate),
                                        properties)) {
  LiveBuffers &live = liveBuffers();
  const std::scoped_lock lock(live.mutex);
  live.all.insert(this);
}

BufferState::BufferState(std::shared_ptr<BufferState> parent, const ByteRange &bytes)
    : parent(std::move(parent)), bytes(bytes), storage(this->parent->storage) {}

BufferState::~BufferState() {
  try {
    if (process_ == getpid()) // A forked child has no devices, and no threads to wait for.
      end();
  } catch (...) {
    reportFor(*storage, std::current_exception());
  }
  if (!parent) {
    LiveBuffers &live = liveBuffers();
    const std::scoped_lock lock(live.mutex);
    live.all.erase(this);
  }
}

void BufferState::end() {
  using enum HostData::Kind;
  // The storage is one owner of memory that came in a `shared_ptr`, and none of any other.
  const bool usersMemory =
      (hostKind == Writable || hostKind == Constant) && hostOwner.use_count() != 1;
  const bool borrowed = usersMemory && hostOwner.expired();
  const bool hasDestination =
      final_ ? final_->address || final_->store : usersMemory && hostKind == Writable;
  const bool writesBack = hasDestination && writeBack_.value_or(storage->mayHaveChanged);
  if (!writesBack && !borrowed && (!usersMemory || final_))
    return;
  if (borrowed)
    storage->lostHostMemory = true;

  WriteBack writeBack{storage, bytes, std::move(final_).value_or(FinalData())};
  // A host task that captured the buffer is over only when this returns. Any command that is still
  // to be issued may be waiting for that, so then a command of the runtime's takes over.
  const CurrentTask task = currentTask();
  const EventState own = task.requirements != nullptr ? task.requirements->event() : EventState();
  const bool held =
      task.requirements != nullptr && (task.ending || task.requirements->uses(*storage));
  try {
    HostAccess access(*storage, bytes, /*writes=*/true);
    if (held && !access.followsOnlyIssued(own))
      return writesBack ? submitLater(writeBack, access.earlier()) : void();
    access.wait(own);
    storage->finishCopies();
    if (writesBack)
      writeBack();
  } catch (...) {
    if (!held)
      leaveHostMemory(*storage, bytes);
    throw;
  }
}

void BufferState::setFinalData(FinalData destination) {
  std::optional<FinalData> other = std::move(destination);
  const std::scoped_lock lock(mutex_);
  final_.swap(other);
}

void BufferState::setWriteBack(bool wanted) {
  const std::scoped_lock lock(mutex_);
  writeBack_ = wanted;
}

void saveBuffersAtExit() noexcept {
  std::vector<std::shared_ptr<Storage>> storages;
  try {
    LiveBuffers &live = liveBuffers();
    const std::scoped_lock lock(live.mutex);
    for (const BufferState *buffer : live.all)
      storages.push_back(buffer->storage);
  } catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch): a later use then fails.
  }
  for (const std::shared_ptr<Storage> &storage : storages)
    storage->save();
}

std::shared_ptr<BufferState> makeBuffer(const Region &all, size_t alignment, HostData host,
                                        AllocateOnHost allocate, const property_list &properties) {
  return std::make_shared<BufferState>(all, alignment, std::move(host), std::move(allocate),
                                       properties);
}

std::shared_ptr<BufferState> makeSubBuffer(const std::shared_ptr<BufferState> &parent,
                                           const Region &part) {
  if (parent->parent)
    raise(errc::invalid, "a sub-buffer cannot have sub-buffers");
  const ByteRange bytes = spanOf(part, 0);
  if (bytes.size() != bytesIn(part))
    raise(errc::invalid, "a sub-buffer must be a contiguous part of its buffer");
  return std::make_shared<BufferState>(parent, bytes);
}

bool isSubBuffer(const BufferState &of) noexcept { return of.parent != nullptr; }

const property_list &propertiesIn(const BufferState &of) noexcept { return of.storage->properties; }

void setFinalData(BufferState &of, FinalData destination) {
  of.setFinalData(std::move(destination));
}

void setWriteBack(BufferState &of, bool wanted) { of.setWriteBack(wanted); }

void checkReinterpretation(const BufferState &of, const Region &all) {
  if (const size_t size = bytesIn(all); size != of.bytes.size())
    raise(errc::invalid, tenure::concat("cannot reinterpret a buffer of ", of.bytes.size(),
                                        " bytes as one of ", size));
}

} // namespace sycl::detail
