#include "tenure/scheduler/stack_log.h"

#include "tenure/scheduler/hooks.h"
#include "tenure/scheduler/side.h"

#include <bit>
#include <charconv>
#include <csignal>
#include <cstring>
#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

namespace tenure::scheduler {
namespace {

const link_map *libraryAt(std::uintptr_t address) {
  dl_find_object found{};
  return _dl_find_object(std::bit_cast<void *>(address), &found) == 0 ? found.dlfo_link_map
                                                                      : nullptr;
}

/// Resolving a name takes a system call for each of its folders, so the latest few are kept.
const char *pathOf(const link_map &library) {
  static constinit struct {
    std::uint64_t name;
    std::array<char, PATH_MAX> path;
  } known[8]{};
  static constinit std::size_t resolved = 0;
  const std::string_view name = *library.l_name != '\0' ? library.l_name : "/proc/thread-self/exe";
  const std::uint64_t hash = std::hash<std::string_view>()(name);
  for (const auto &each : std::span(known).first(std::min(resolved, std::size(known))))
    if (each.name == hash)
      return each.path.data();
  auto &added = known[resolved++ % std::size(known)];
  added.name = hash;
  if (realpath(name.data(), added.path.data()) == nullptr) // NOLINT(*-stringview-data-usage)
    added.path[name.copy(added.path.data(), PATH_MAX - 1)] = '\0';
  return added.path.data();
}

using Addresses = FixedList<std::uintptr_t, 48>;

bool isHarness(std::uintptr_t address) {
  return libraryAt(address) == libraryAt(std::bit_cast<std::uintptr_t>(&isHarness));
}

Addresses instructionsOf(std::span<const std::uintptr_t> calls) {
  Addresses addresses;
  for (const std::uintptr_t address : calls)
    if (!isHarness(address))
      addresses.add(address - 1);
  return addresses;
}

std::vector<std::string> placesAt(const Addresses &addresses) {
  std::array<char, PATH_MAX + 32> buffer;
  std::vector<std::string> places;
  for (const std::uintptr_t address : addresses.items())
    places.emplace_back(placeOf(address, buffer));
  return places;
}

_Unwind_Reason_Code addFrame(_Unwind_Context *context, void *data) {
  Addresses &addresses = *static_cast<Addresses *>(data);
  int interrupted = 0;
  const std::uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
  if (interrupted != 0) // All before it is the signal's handler.
    addresses.clear();
  if (address != 0 && !isHarness(address))
    addresses.add(interrupted != 0 ? address : address - 1);
  return addresses.full() ? _URC_END_OF_STACK : _URC_NO_REASON;
}

} // namespace

std::string_view placeOf(std::uintptr_t address, std::array<char, PATH_MAX + 32> &buffer) {
  const link_map *library = libraryAt(address);
  char *end = stpcpy(stpcpy(buffer.data(), library != nullptr ? pathOf(*library) : ""), "+0x");
  address -= library != nullptr ? library->l_addr : 0;
  return {buffer.data(), std::to_chars(end, buffer.data() + buffer.size(), address, 16).ptr};
}

std::string StackLog::Stack::title(const std::string &name) const {
  switch (role) {
  case Role::Choice:
    return name + " made a choice";
  case Role::Freed:
    return name + " freed the memory";
  case Role::Made:
    return name + " allocated the memory";
  case Role::Read:
    return name + " read the memory";
  case Role::Write:
    return name + " wrote the memory";
  case Role::Failure:
    return name + " failed";
  case Role::Stuck:
    break;
  }
  return name + " is stuck";
}

std::vector<std::string> StackLog::placesHere() {
  Addresses addresses;
  _Unwind_Backtrace(addFrame, &addresses);
  return placesAt(addresses);
}

std::vector<std::string> StackLog::placesOf(std::span<const std::uintptr_t> calls) {
  return placesAt(instructionsOf(calls));
}

void StackLog::clear() {
  entries_.clear();
  text_.clear();
  heldRubbish_ = ranUnmappedCode_ = false;
}

void StackLog::add(Role role, ThreadId thread, std::size_t index) {
  constexpr std::size_t mostChoices = 256; // The rest of the room is for the failure.
  if (entries_.full() || (role == Role::Choice && index >= mostChoices))
    return;
  Addresses addresses;
  _Unwind_Backtrace(addFrame, &addresses);
  addEntry(role, thread, index, addresses.items());
}

void StackLog::add(Role role, ThreadId thread, std::size_t index,
                   std::span<const std::uintptr_t> calls) {
  addEntry(role, thread, index, instructionsOf(calls).items());
}

void StackLog::addEntry(Role role, ThreadId thread, std::size_t index,
                        std::span<const std::uintptr_t> instructions) {
  std::array<char, PATH_MAX + 32> buffer;
  for (const std::uintptr_t address : instructions) {
    for (const char each : placeOf(address, buffer))
      text_.add(each);
    text_.add('\0');
  }
  entries_.add({role, thread, index, text_.items().size()});
}

void StackLog::add(StopReason problem, Scheduler &scheduler) {
  if (problem == StopReason::Deadlock || problem == StopReason::Hang)
    scheduler.onEachThread([this](ThreadId thread) { add(Role::Stuck, thread); });
  else if (!explainsFailure())
    add(Role::Failure, scheduler.current());
}

bool StackLog::explainsFailure() const {
  return std::ranges::any_of(entries_.items(), [](const Entry &entry) {
    return entry.role != Role::Choice && entry.role != Role::Freed && entry.index == 0;
  });
}

std::vector<StackLog::Stack> StackLog::stacks() const {
  std::vector<Stack> all;
  const std::string_view text(text_.items().data(), text_.items().size());
  std::size_t at = 0;
  for (const Entry &entry : entries_.items()) {
    Stack &stack = all.emplace_back(Stack{entry.role, entry.thread, entry.index, {}});
    while (at < entry.textEnd)
      at += stack.places.emplace_back(text.substr(at, text.find('\0', at) - at)).size() + 1;
  }
  return all;
}

std::string_view StackLog::crashDetail() const {
  if (ranUnmappedCode_)
    return ", in code that is in no loaded library, as after a dlclose or through a stale pointer";
  return heldRubbish_ ? ", with a pointer that it has read from freed memory" : "";
}

void StackLog::addCrash(int signal, mcontext_t &machine) {
  const On harness(Side::Harness);
  const auto isCode = [](greg_t address) {
    return libraryAt(static_cast<std::uintptr_t>(address)) != nullptr;
  };
  const ThreadId thread = hooks.scheduler != nullptr ? hooks.scheduler->current() : mainThread;
  heldRubbish_ = signal != SIGABRT &&
                 std::ranges::count(machine.gregs, static_cast<greg_t>(Heap::rubbish)) != 0;
  ranUnmappedCode_ = !isCode(machine.gregs[REG_RIP]);
  const mcontext_t crashed = machine;
  if (ranUnmappedCode_) { // It cannot be unwound. But if it has just been called, its caller can.
    machine.gregs[REG_RIP] = *std::bit_cast<const greg_t *>(machine.gregs[REG_RSP]) - 1;
    machine.gregs[REG_RSP] += sizeof(greg_t);
  }
  if (isCode(machine.gregs[REG_RIP]))
    add(Role::Failure, thread);
  else
    entries_.add({Role::Failure, thread, 0, text_.items().size()});
  machine = crashed;
}

void StackLog::catchCrashes() {
  static StackLog *log = nullptr;
  log = this;
  struct sigaction action{};
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND | SA_NODEFER);
  action.sa_sigaction = [](int signal, siginfo_t *, void *context) {
    if (On::side() != Side::Neither)
      log->addCrash(signal, static_cast<ucontext_t *>(context)->uc_mcontext);
    std::raise(signal);
  };
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT})
    sigaction(signal, &action, nullptr);
}

} // namespace tenure::scheduler
