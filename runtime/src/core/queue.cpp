#include "tenure/queue.h"

#include "base/text.h"
#include "core/access.h"
#include "core/arguments.h"
#include "core/building.h"
#include "core/globals.h"
#include "core/tickets.h"
#include "tenure/work_item.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace tenure {
namespace {

using namespace core;

/// The program that defines `wanted` for the queue. `chosen` sees its image, under the lock.
std::shared_ptr<Program> programFor(QueueState &queue, const SymbolQuery &wanted,
                                    llvm::function_ref<void(Image &)> chosen) {
  ContextState &context = *queue.context;
  RuntimeState &runtime = *context.runtime;
  // This may build, so first let go of the programs whose work is done.
  if (const Driver::CallGuard guard = context.native->driver->tryEnter())
    queue.work().poll(guard);
  context.pollDropped(ContextState::pollsPerCall);
  return sharedProgram(context, queue.device, [&](RuntimeState::Lock &lock) {
    Image &image = select(runtime, lock, wanted, *context.native, queue.device);
    chosen(image);
    return linkPlanFor(runtime.registry, image);
  });
}

std::shared_ptr<const BuiltKernel> kernelFor(QueueState &queue, const CallSite &site) {
  KernelRecord &record = *Access::state(site.kernel);
  RuntimeState &runtime = *queue.context->runtime;
  if (auto warm = record.cached(queue.place(), site.library)) {
    runtime.touch(warm->program);
    return warm;
  }
  std::size_t index = 0;
  const auto program = programFor(queue, {&record, {}, site.library}, [&](Image &image) {
    index = record.definitions.find(image.id)->index();
    if (!site.location.empty() && site.library != LibraryId::Any)
      image.callSites.try_emplace(index, site.location);
  });
  std::shared_ptr<const BuiltKernel> kernel = program->kernel(index);
  if (runtime.options.cache.enabled()) {
    const RuntimeState::Lock lock = runtime.lock();
    runtime.cache.warm(queue.place(), site.library, kernel);
  }
  return kernel;
}

/// Level Zero refuses a launch that asks for local memory, so code for it has an array of its own.
Status launchOn(Offload &offload, QueueHandle queue, const BuiltKernel &kernel,
                const Launch &launch) {
  const Program &program = kernel.program;
  if (launch.localMemory == 0 ||
      program.handle.context()->device(program.device).target.family() != Family::SpirV)
    return offload.launchKernel(queue, kernel.symbol, launch);
  if (launch.localMemory > on_device::spirVLocalMemory)
    return {Errc::OutOfResources, "a group on a SPIR-V device has 32 KiB of local memory"};
  return offload.launchKernel(queue, kernel.symbol,
                              {launch.arguments, launch.groups, launch.groupSize});
}

void enqueue(Offload &offload, QueueHandle handle, const BuiltKernel &kernel, const Launch &launch,
             AssertRecord *asserts) {
  const auto &[record, traits] = kernel.definition;
  const Status status =
      launchOn(offload, handle, kernel,
               KernelArguments::rewrites(traits) ? KernelArguments(traits, launch, asserts).launch()
                                                 : launch);
  if (!status.ok())
    check(status, concat("launch kernel ", record->name));
}

std::uint64_t submit(QueueState &queue, std::shared_ptr<const BuiltKernel> held,
                     const Launch &launch, std::string_view location) {
  const BuiltKernel &kernel = *held;
  const auto &[record, traits] = kernel.definition;
  KernelArguments::check(kernel, launch, location);
  queue.work().submit(
      {std::move(held), &kernel.program}, traits.asserts ? record.get() : nullptr,
      [&](const Driver::CallGuard &guard, QueueHandle handle, AssertRecord *asserts) {
        enqueue(*guard, handle, kernel, launch, asserts);
      });
  return queue.work().lastTicket();
}

/// Launches a kernel through the queue's `InFlightKernels`, which neither blocks nor allocates.
/// Returns its ticket, or 0 if the launch must take the slower path.
std::uint64_t submitWarm(QueueState &queue, const CallSite &site, const Launch &launch) {
  InFlightWork &work = queue.work();
  InFlightKernels::TryLock tryLock(work.kernels());
  InFlightKernels::Entry *entry =
      tryLock.entryFor(*Access::state(site.kernel), queue.place(), site.library);
  Offload *offload = entry != nullptr ? queue.context->native->driver->offloadIfOpen() : nullptr;
  if (offload == nullptr)
    return 0;
  const BuiltKernel &kernel = *entry->kernel;
  queue.context->runtime->touch(kernel.program);
  KernelArguments::check(kernel, launch, site.location);
  const InDriver calling;
  enqueue(*offload, work.queue(), kernel, launch, nullptr);
  return entry->ticket = work.nextTicket();
}

void copyGlobal(const Queue &queue, const GlobalStorage &global, void *to, const void *from,
                Direction direction) {
  workOf(queue).submit(global.program, nullptr,
                       [&](const Driver::CallGuard &guard, QueueHandle handle, AssertRecord *) {
                         check(guard->copy(handle, to, from, global.bytes.size(), direction),
                               "copy a global");
                       });
}

/// The kind of allocation that holds `size` bytes at `pointer`, if it is in one.
std::optional<MemoryKind> kindAt(const QueueState &queue, const void *pointer, std::size_t size) {
  if (pointer == nullptr)
    fail(Errc::InvalidArgument, "cannot copy or fill through a null pointer");
  const std::optional<Allocation> found = queue.context->allocations.find(pointer);
  if (!found)
    return std::nullopt;
  const auto offset =
      static_cast<std::size_t>(static_cast<const std::byte *>(pointer) - found->start);
  if (size > found->size - offset)
    fail(Errc::InvalidSize, size, " bytes at offset ", offset, " do not fit in an allocation of ",
         found->size);
  return found->kind;
}

constexpr std::size_t fillWord = 4;

/// Drivers are fastest with a pattern of 1, 2 or 4 bytes, which a longer one often only repeats.
std::span<const std::byte> shortened(std::span<const std::byte> pattern) {
  const std::size_t period = std::gcd(pattern.size(), fillWord);
  return std::ranges::equal(pattern.subspan(period), pattern.first(pattern.size() - period))
             ? pattern.first(period)
             : pattern;
}

/// Drivers fill with a short pattern by words, whatever the address. AMD's plugin then aborts.
bool isMisalignedWordFill(const void *to, std::size_t patternSize, std::size_t size) {
  const auto address = reinterpret_cast<std::uintptr_t>(to);
  return fillWord % patternSize == 0 &&
         address % (size % fillWord == 0 ? fillWord : patternSize) != 0;
}

/// Fills the aligned words at once, and the bytes before and after them one by one.
void fillAroundWords(const Queue &queue, std::byte *to, std::span<const std::byte> pattern,
                     std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    std::array<std::byte, fillWord> word{};
    for (std::size_t i = 0; i < fillWord; ++i)
      word[i] = pattern[(done + i) % pattern.size()];
    const bool aligned = reinterpret_cast<std::uintptr_t>(to + done) % fillWord == 0;
    const std::size_t inWords = aligned ? (size - done) / fillWord * fillWord : 0;
    const std::size_t part = std::max<std::size_t>(inWords, 1);
    queue.fill(to + done, std::span(word).first(std::min(part, fillWord)), part);
    done += part;
  }
}

/// Returns the queue. Throws in a forked child, where its locks may be held by threads that are
/// gone.
QueueState &usable(QueueState &queue) {
  if (queue.context->runtime->inherited())
    refuseInForkedChild();
  return queue;
}

void finish(QueueState &queue) {
  check(queue.work().finish(queue.context->native->driver->enter()), "wait for a queue");
  queue.context->releaseFinishedDropped();
}

/// After `Runtime::shutDown` a wait throws, but not in the destructors that run after the exit
/// handler.
void finishForUser(const Queue &queue) {
  QueueState &state = *Access::state(queue);
  state.context->runtime->endsWithProcess ? waitForAll(queue) : finish(state);
}

} // namespace

std::uint64_t Queue::launch(const CallSite &site, const Launch &launch) const {
  QueueState &queue = usable(*state_);
  if (const std::uint64_t ticket = submitWarm(queue, site, launch); ticket != 0)
    return ticket;
  return submit(queue, kernelFor(queue, site), launch, site.location);
}

std::uint64_t Queue::launch(const Kernel &kernel, const Launch &launch) const {
  QueueState &queue = usable(*state_);
  const auto &built = Access::state(kernel);
  if (built->program.handle.context() != queue.context->native ||
      built->program.device != queue.device)
    fail(Errc::InvalidArgument, "kernel ", built->definition.record->name,
         " was built for another context or device than the queue's");
  return submit(queue, built, launch, {});
}

Kernel Queue::kernel(const CallSite &site) const {
  return Access::wrap<Kernel>(kernelFor(usable(*state_), site));
}

GlobalStorage core::locate(const Queue &queue, const Global &global, std::size_t offset,
                           std::size_t size) {
  const SymbolQuery wanted{nullptr, std::string(global.name), global.library};
  const std::shared_ptr<Program> program =
      programFor(usable(*Access::state(queue)), wanted, [](const Image &) {});
  const std::span<std::byte> storage = program->global(wanted.global);
  if (offset > storage.size() || size > storage.size() - offset)
    fail(Errc::InvalidSize, size, " bytes at offset ", offset, " do not fit in global ",
         global.name, ", which has ", storage.size());
  return {program, storage.subspan(offset, size)};
}

void core::write(const Queue &queue, const GlobalStorage &to, const void *from) {
  copyGlobal(queue, to, to.bytes.data(), from, Direction::ToDevice);
}

void core::read(const Queue &queue, const GlobalStorage &from, void *to) {
  copyGlobal(queue, from, to, from.bytes.data(), Direction::ToHost);
}

void Queue::write(const Global &global, std::size_t offset, std::span<const std::byte> from) const {
  core::write(*this, locate(*this, global, offset, from.size()), from.data());
}

void Queue::read(const Global &global, std::size_t offset, std::span<std::byte> to) const {
  core::read(*this, locate(*this, global, offset, to.size()), to.data());
}

void Queue::copy(void *to, const void *from, std::size_t size) const {
  QueueState &queue = usable(*state_);
  if (size == 0)
    return;
  const bool toDevice = kindAt(queue, to, size).value_or(MemoryKind::Host) != MemoryKind::Host;
  const std::optional<MemoryKind> source = kindAt(queue, from, size);
  const bool fromDevice = source.value_or(MemoryKind::Host) != MemoryKind::Host;
  if (!toDevice && !fromDevice) // liboffload queues no copy from the host to itself.
    return call([=] { std::memmove(to, from, size); });
  // A driver may read the host's own memory at once, ahead of the work that writes it. Other copies
  // from there write none of it. After a large one the wait costs little, and bounds their room.
  constexpr std::size_t largeUpload = std::size_t{1} << 18;
  const std::uint64_t before = source ? 0 : queue.work().lastTicket();
  if (!source && before != queue.onlyUploadsUpTo.load(std::memory_order_relaxed))
    finish(queue);
  Direction direction = Direction::OnDevice;
  if (toDevice != fromDevice)
    direction = toDevice ? Direction::ToDevice : Direction::ToHost;
  queue.work().submit(nullptr, [&](const Driver::CallGuard &guard, QueueHandle handle) {
    check(guard->copy(handle, to, from, size, direction), "copy memory");
  });
  // If another thread's work has that ticket, this copy has a later one, and so none will match.
  if (!source && size < largeUpload)
    queue.onlyUploadsUpTo.store(before + 1, std::memory_order_relaxed);
}

void Queue::fill(void *to, std::span<const std::byte> pattern, std::size_t size) const {
  QueueState &queue = usable(*state_);
  if (pattern.empty() || size % pattern.size() != 0)
    fail(Errc::InvalidSize, "cannot fill ", size, " bytes with a pattern of ", pattern.size());
  if (size == 0)
    return;
  if (!kindAt(queue, to, size))
    return call(
        [=, bytes = std::vector(pattern.begin(), pattern.end())] { repeat(bytes, to, size); });
  pattern = shortened(pattern);
  if (isMisalignedWordFill(to, pattern.size(), size))
    return fillAroundWords(*this, static_cast<std::byte *>(to), pattern, size);
  queue.work().submit(nullptr, [&](const Driver::CallGuard &guard, QueueHandle handle) {
    check(guard->fill(handle, to, pattern, size), "fill memory");
  });
}

void Queue::call(std::function<void()> callback) const {
  using Held = std::shared_ptr<const std::function<void()>>;
  InFlightWork &work = usable(*state_).work();
  // The queue's reference is usually the last, so the destructor does not run on the driver's
  // thread. The driver gets a reference too, because it may still run the callback after a failed
  // wait.
  const Held kept = std::make_shared<std::function<void()>>(std::move(callback));
  auto forDriver = std::make_unique<Held>(kept);
  work.submit(kept, [&](const Driver::CallGuard &guard, QueueHandle handle) {
    const auto run = [](void *data) noexcept {
      const std::unique_ptr<Held> held(static_cast<Held *>(data));
      const InDriverWait calledBack;
      (**held)();
    };
    check(guard->launchHostFunction(handle, run, forDriver.get()), "queue a host callback");
    std::ignore = forDriver.release();
  });
}

std::uint64_t Queue::mark() const { return usable(*state_).work().lastTicket(); }

Event Queue::event(std::uint64_t mark) const { return {state_, mark}; }

void Queue::waitFor(const Event &event) const {
  QueueState &queue = usable(*state_);
  if (event.queue_->context != queue.context) {
    event.wait();
    return;
  }
  queue.work().follow(event.queue_->sharedWork(), event.ticket_);
}

void Queue::wait() const {
  finishForUser(*this);
  checkAsserts();
}

void Queue::checkAsserts() const {
  if (const std::optional<Error> failed = usable(*state_).work().takeFailedAssert())
    throw Error(*failed);
}

QueueHandle Queue::native() const {
  const Driver::CallGuard usable = state_->context->native->driver->enter();
  return state_->work().queue();
}

void Event::wait() const {
  if (!usable(*queue_).work().drained(ticket_))
    finishForUser(Access::wrap<Queue>(queue_));
}

bool Event::finished() const {
  InFlightWork &work = usable(*queue_).work();
  if (work.retired(ticket_))
    return true;
  const bool over = work.poll(queue_->context->native->driver->enter(), ticket_);
  queue_->context->releaseFinishedDropped();
  return over;
}

} // namespace tenure
