// Plain and atomic accesses, and the races between them.
#include "memory_state.h"
#include "tenure/scheduler/libraries.h"

#include <pthread.h>
#include <utility>

namespace tenure::scheduler {
namespace {

/// The bytes of the word at `word` that are in `range`.
std::uint8_t bytesOf(std::uintptr_t word, AddressRange range) {
  const std::uintptr_t first = std::max(word, range.begin) - word,
                       end = std::min(word + Cell::bytes, range.end) - word;
  return static_cast<std::uint8_t>((1U << end) - (1U << first));
}

/// The C library puts a thread's descriptor above its stack. The main thread's is below.
bool isOnOwnStack(std::uintptr_t address) {
  const auto bottom = std::bit_cast<std::uintptr_t>(__builtin_frame_address(0));
  const std::uintptr_t descriptor = pthread_self();
  return address > bottom && (descriptor < bottom || address < descriptor);
}

} // namespace

Memory::Memory(Scheduler &scheduler) : state_(std::make_unique<State>(scheduler)) {
  scheduler.order().enable();
}

Memory::~Memory() = default;

void Memory::begin(Options options) {
  State &state = *state_;
  state.options = std::move(options);
  state.atomics.clear();
  state.reported.clear();
  for (State::Thread &thread : state.threads) {
    thread.visits.clear();
    thread.idleReads = 0;
  }
  state.blocksBefore = state.blocksMade;
  state.liveBlocks = 0;
}

void Memory::enterFunction(std::uintptr_t returnAddress) {
  State &state = *state_;
  State::Thread &self = state.self();
  if (const std::uintptr_t page = returnAddress / 4096; page != state.instrumentedPage) {
    const CodeKind from = codeAt(returnAddress);
    state.instrumentedPage = from == CodeKind::Instrumented ? page : state.instrumentedPage;
    // The system calls the main thread from nowhere to run the handlers of exit, under its lock.
    if (from == CodeKind::Prebuilt || (state.options.wholeProgram && self.calls.empty() &&
                                       state.scheduler.current() == mainThread))
      caller.unseen = std::max<std::uint8_t>(caller.unseen, 1);
    self.storage = __builtin_thread_pointer();
  }
  self.calls.push(returnAddress);
  state.noteUnseen();
}

void Memory::leaveFunction() {
  state_->noteUnseen();
  state_->self().calls.pop();
}

void Memory::State::noteUnseen() {
  if (caller.unseen == 0)
    return;
  order.catchUp(scheduler.current());
  --caller.unseen;
}

bool Memory::isOfNoInterest(AddressRange range) const {
  if (!state_->order.isSequential() || (range.begin % Cell::bytes) + range.size() > Cell::bytes)
    return false;
  const Cell *cell = state_->shadow.find(range.begin);
  return cell == nullptr || (cell->freed == 0 && cell->atomics == 0);
}

void Memory::access(AddressRange range, bool writes) {
  State &state = *state_;
  state.noteUnseen();
  if (state.options.switchesAtAccesses && state.scheduler.liveThreads() > 1)
    state.offerSwitch(range, writes);
  state.check(range, {.writes = writes});
  // A pointer into a prebuilt library may be a function or a vtable, which is about to be called.
  constexpr std::uint8_t operationsToTheCall = 8;
  if (state.options.wholeProgram && !writes && range.size() == sizeof(void *) &&
      range.begin % sizeof(void *) == 0 && !state.order.isSequential() &&
      codeAt(*std::bit_cast<const std::uintptr_t *>(range.begin)) == CodeKind::Prebuilt)
    caller.unseen = operationsToTheCall;
}

/// A site is a scheduling point the first few times that a thread comes to it, so that a long loop
/// does not drown the rest, and whenever the access is about to race.
void Memory::State::offerSwitch(AddressRange range, bool writes) {
  constexpr std::size_t sites = 4096, visitsWithPoints = 32;
  bool shared = !isOnOwnStack(range.begin), racing = false;
  if (const Cell *cell = shadow.find(range.begin))
    for (std::uint32_t i = cell->accesses; i != 0 && !racing; i = accesses[i].next) {
      shared = shared || accesses[i].origin.thread != scheduler.current();
      racing = races(accesses[i], 0xFF, {.writes = writes});
    }
  if (!shared)
    return;
  std::vector<std::uint16_t> &visits = self().visits;
  visits.resize(sites);
  caller.writes = writes;
  const std::size_t before = visits[caller.site % sites]++;
  if (before < visitsWithPoints || (racing && before < visitsWithPoints * visitsWithPoints))
    scheduler.point({PointKind::Access}, std::bit_cast<const void *>(range.begin));
}

bool Memory::State::races(const Access &earlier, std::uint8_t bytes, Use use) {
  return (earlier.bytes & bytes) != 0 && (earlier.use.writes || use.writes) &&
         !(earlier.use.atomic && use.atomic) &&
         earlier.epoch > order.thread(scheduler.current()).clock.of(earlier.origin.thread).ordered;
}

void Memory::State::check(AddressRange range, Use use) {
  // While one thread runs, whatever comes later is ordered after it.
  const bool concurrent = !order.isSequential(), records = concurrent && !use.frees;
  bool learns = use.writes;
  const auto visit = [&](std::uintptr_t word, Cell &cell) {
    if (cell.freed != 0)
      return reportFreed(StopReason::UseAfterFree, cell.block, range, use);
    if (cell.atomics != 0 && use.writes && !use.atomic)
      dropAtomics(word, cell);
    if (concurrent)
      learns = checkWord(cell, bytesOf(word, range), use, records) || learns;
  };
  if (!records)
    return shadow.forEach(range, visit);
  for (std::uintptr_t word = range.begin / Cell::bytes * Cell::bytes; word < range.end;
       word += Cell::bytes)
    visit(word, shadow.at(word));
  constexpr std::uint32_t readsInASpin = 1024;
  std::uint32_t &idleReads = self().idleReads;
  idleReads = learns || use.atomic ? 0 : idleReads + 1;
  if (idleReads == readsInASpin) {
    idleReads = 0;
    scheduler.yield(SpinCertainty::Possible);
    check(range, use);
  }
}

/// Returns false if the thread has done the same since its last release.
bool Memory::State::checkWord(Cell &cell, std::uint8_t bytes, Use use, bool records) {
  const ThreadId id = scheduler.current();
  const HappensBefore::Thread &thread = order.thread(id);
  // Whatever races with `covered` races with `covering` too.
  const auto covers = [](Use covering, Use covered) {
    return (covering.writes || !covered.writes) && (!covering.atomic || covered.atomic);
  };
  bool known = false;
  for (std::uint32_t previous = 0, i = cell.accesses; i != 0;) {
    Access &earlier = accesses[i];
    const std::uint32_t next = earlier.next;
    const bool racing = races(earlier, bytes, use);
    if (racing)
      reportRace(earlier, use);
    if (earlier.origin.thread == id && earlier.epoch == thread.epoch &&
        (earlier.bytes & bytes) == bytes && covers(earlier.use, use)) {
      known = true;
    } else if (records && covers(use, earlier.use) &&
               (racing || earlier.epoch <= thread.clock.of(earlier.origin.thread).ordered)) {
      earlier.bytes &= ~bytes;
    }
    if (earlier.bytes == 0) {
      (previous != 0 ? accesses[previous].next : cell.accesses) = next;
      accesses.remove(std::exchange(i, next));
      continue;
    }
    previous = std::exchange(i, next);
  }
  if (records && !known)
    cell.accesses = accesses.add({here(), thread.epoch, cell.accesses, bytes, use});
  return !known;
}

void Memory::State::dropAccesses(Cell &cell) {
  while (cell.accesses != 0)
    accesses.remove(std::exchange(cell.accesses, accesses[cell.accesses].next));
}

void Memory::State::dropAtomics(std::uintptr_t word, Cell &cell) {
  cell.atomics = 0;
  atomics.forget(word);
}

void Memory::State::reportRace(Access earlier, Use use) {
  if (!isNew(earlier.origin.site, caller.site))
    return;
  const auto roleOf = [](Use of) {
    using enum StackLog::Role;
    return of.frees ? Freed : of.writes ? Write : Read;
  };
  const auto nameFor = [](Use of) -> std::string {
    if (of.frees)
      return "a free";
    return std::string(of.atomic ? "an atomic " : "a ") + (of.writes ? "write" : "read");
  };
  options.report({StopReason::DataRace,
                  nameFor(use) + " by " + nameOf(scheduler.current()) + " races with " +
                      nameFor(earlier.use) + " by " + nameOf(earlier.origin.thread),
                  {stackOf(roleOf(use), here()), stackOf(roleOf(earlier.use), earlier.origin)}});
}

AtomicValue Memory::atomic(const AtomicOperation &operation) {
  State &state = *state_;
  state.noteUnseen();
  const State::Use use{.writes = operation.writes(), .atomic = true};
  if (state.order.isSequential()) {
    state.check(operation.range, use);
    return operation.before;
  }
  state.shadow.at(operation.range.begin).atomics = 1;
  // The access comes after what the operation acquires, and before what it releases.
  return state.atomics.perform(operation, [&] { state.check(operation.range, use); });
}

void Memory::fence(std::memory_order order) {
  state_->noteUnseen();
  if (!state_->order.isSequential())
    state_->atomics.fence(order);
}

} // namespace tenure::scheduler
