// Threads that wait in ways that no hook sees.
//
// When the running thread has not reached a scheduling point for a while, a watchdog in tenure's
// process sends it a signal. The handler finds out from the registers what the thread is doing, and
// if it is waiting, has it wait in the scheduler. It is still the case that one thread runs at a
// time. A system call that was interrupted is made again afterwards: by the kernel, or by a hook if
// it is one of those that the kernel fails with EINTR.
#include "preload.h"

#include <bit>
#include <cstring>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

namespace tenure::scheduler {
namespace {

using namespace std::chrono_literals;

/// Set when the thread's system call has failed only because of a probe.
thread_local constinit bool failedByProbe = false;

bool isSystemCallAt(greg_t address) {
  constexpr std::array<unsigned char, 2> instruction{0x0F, 0x05};
  return address % 4096 < 4095 && // Its second byte is on the same page.
         std::memcmp(std::bit_cast<const void *>(address), instruction.data(), 2) == 0;
}

bool followsSystemCall(greg_t address) {
  return address % 4096 >= 2 && isSystemCallAt(address - 2);
}

bool wasInterrupted(const greg_t *registers) {
  return followsSystemCall(registers[REG_RIP]) && registers[REG_RAX] == -EINTR;
}

bool hasSignalToTake(const ucontext_t &context) {
  sigset_t pending;
  sigpending(&pending);
  for (int signal = 1; signal < NSIG; ++signal)
    if (signal != Channel::probeSignal && sigismember(&pending, signal) == 1 &&
        sigismember(&context.uc_sigmask, signal) == 0)
      return true;
  return false;
}

/// Returns false if the thread is no longer in the system call that the watchdog saw.
bool waitInsteadOfCall(Scheduler &scheduler, const greg_t *registers, long call) {
  // The kernel has failed the call, or has set it up to be restarted.
  if (!wasInterrupted(registers) &&
      !(isSystemCallAt(registers[REG_RIP]) && registers[REG_RAX] == call))
    return false;
  const int command = static_cast<int>(registers[REG_RSI]) & FUTEX_CMD_MASK;
  if (call == SYS_futex && (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) &&
      registers[REG_R10] == 0) {
    // A lock of the C library's, such as the loader's. This costs no exactness.
    scheduler.waitForChange(std::bit_cast<const std::uint32_t *>(registers[REG_RDI]),
                            static_cast<std::uint32_t>(registers[REG_RDX]));
  } else {
    // Each time it sleeps for longer, and so does the watchdog, so a timeout of the call's own
    // ends.
    static thread_local constinit unsigned stalls = 0;
    static thread_local constinit std::uint64_t resumedAt = 0;
    stalls = resumedAt == channel->progress.beats ? std::min(stalls + 1, 16U) : 0;
    channel->result.blockedIn = call;
    scheduler.wait(Wait::Outside, nullptr, scheduler.now() + (250us * (1U << stalls)));
    channel->probe.resumedAt = resumedAt = channel->progress.beats;
    channel->probe.stalls = stalls + 1;
  }
  return true;
}

/// A hash of the registers and the top of the stack, where a loop keeps whatever it counts.
std::uint64_t stateOf(const mcontext_t &machine) {
  std::array<std::uint64_t, 128> stack{};
  const auto top = static_cast<std::uintptr_t>(machine.gregs[REG_RSP]) - 128; // The red zone.
  const std::size_t onPage = std::min(sizeof stack, 4096 - (top % 4096));
  // The next page may not be there.
  const std::array<iovec, 2> parts{{{std::bit_cast<void *>(top), onPage},
                                    {std::bit_cast<void *>(top + onPage), sizeof stack - onPage}}};
  const iovec copy{stack.data(), sizeof stack};
  process_vm_readv(gettid(), &copy, 1, parts.data(), parts.size(), 0);
  std::uint64_t hash = 0;
  for (const greg_t word : std::span(machine.gregs, REG_RIP + 1))
    hash = mix(hash, static_cast<std::uint64_t>(word));
  for (const auto &vector : machine.fpregs->_xmm)
    for (const std::uint32_t word : vector.element)
      hash = mix(hash, word);
  for (const std::uint64_t word : stack)
    hash = mix(hash, word);
  return hash;
}

Time cpuTime() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return std::chrono::seconds(now.tv_sec) + Time(now.tv_nsec);
}

/// A thread that is seen in the same state three times is spinning, and stopping it anywhere in its
/// loop comes to the same. One that only takes long may be too, and is stopped at some cost.
void sample(Scheduler &scheduler, const mcontext_t &machine) {
  constexpr Time enoughToMove = 20us, longest = 50ms;
  static constinit struct {
    std::uint64_t beats;
    Time first, latest;
    std::array<std::uint64_t, 64> states;
    std::size_t count;
  } seen{};
  const Time now = cpuTime();
  if (seen.beats != channel->progress.beats)
    seen = {channel->progress.beats, now, {}, {}, 0};
  const greg_t at = machine.gregs[REG_RIP];
  // Around a system call, the kernel may be doing the counting.
  if (now - seen.latest >= enoughToMove && !followsSystemCall(at) && !isSystemCallAt(at) &&
      !isInSystem(std::bit_cast<const void *>(at))) {
    const std::uint64_t state = stateOf(machine);
    if (std::ranges::count(seen.states, state) >= 2)
      return scheduler.yield(SpinCertainty::Certain);
    seen.states[seen.count++ % seen.states.size()] = state;
  }
  if (now - seen.first >= longest && scheduler.liveThreads() > 1 &&
      (!isInSystem(std::bit_cast<const void *>(at)) || followsSystemCall(at))) {
    channel->result.interrupted = true;
    scheduler.elapse(longest);
    return scheduler.yield(SpinCertainty::Likely);
  }
  seen.latest = cpuTime();
}

void onProbe(int /*signal*/, siginfo_t * /*info*/, void *data) {
  const ucontext_t &context = *static_cast<ucontext_t *>(data);
  Channel::Probe &probe = channel->probe;
  const bool isCurrent = probe.beats == channel->progress.beats, isLast = probe.isLast;
  const long call = probe.call;
  probe.answered = true;
  if (!On::scheduled())
    return;
  withScheduler([&](Scheduler &scheduler) {
    if (isLast)
      scheduler.fail(StopReason::Hang, "the program did not end in time");
    if (isCurrent && (call < 0 || !waitInsteadOfCall(scheduler, context.uc_mcontext.gregs, call)))
      sample(scheduler, context.uc_mcontext);
  });
  // Whatever the watchdog saw: the thread may have entered a call since.
  failedByProbe = wasInterrupted(context.uc_mcontext.gregs) && !hasSignalToTake(context);
}

/// No such function takes more than six arguments, or any but integers and pointers.
long callPastProbes(RealFunction &real, long a, long b, long c, long d, long e, long f) {
  const auto function = reinterpret_cast<long (*)(long, long, long, long, long, long)>(real.get());
  for (const int error = errno;; errno = error) {
    failedByProbe = false;
    const long result = function(a, b, c, d, e, f);
    if (static_cast<int>(result) != -1 || errno != EINTR || !failedByProbe)
      return result;
  }
}

} // namespace

void prepareProbes() {
  struct sigaction action{};
  action.sa_sigaction = onProbe;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  // A thread may sleep in the handler, and must not run another's or be cancelled meanwhile.
  TENURE_REAL(sigfillset)(&action.sa_mask);
  action.sa_mask.__val[0] |= 1UL << 31; // The C library's own signal for cancellation.
  sigaction(Channel::probeSignal, &action, nullptr);
}

#define TENURE_RESTART(name)                                                                       \
  TENURE_DEFINE_HOOK(long, name, (long a, long b, long c, long d, long e, long f)) {               \
    [[gnu::section("tenure_real"), gnu::retain]] static constinit RealFunction real{#name};        \
    return callPastProbes(real, a, b, c, d, e, f);                                                 \
  }
// The calls that signal(7) lists as never restarted. For a socket, that is when it has a timeout.
// NOLINTBEGIN(bugprone-reserved-identifier): the C library's names.
// clang-format off
TENURE_RESTART(poll) TENURE_RESTART(ppoll) TENURE_RESTART(__poll_chk) TENURE_RESTART(__ppoll_chk)
TENURE_RESTART(select) TENURE_RESTART(pselect)
TENURE_RESTART(epoll_wait) TENURE_RESTART(epoll_pwait) TENURE_RESTART(epoll_pwait2)
TENURE_RESTART(pause) TENURE_RESTART(sigsuspend) TENURE_RESTART(sigtimedwait) TENURE_RESTART(sigwaitinfo)
TENURE_RESTART(msgrcv) TENURE_RESTART(msgsnd) TENURE_RESTART(semop) TENURE_RESTART(semtimedop)
TENURE_RESTART(accept) TENURE_RESTART(accept4) TENURE_RESTART(connect)
TENURE_RESTART(recv) TENURE_RESTART(recvfrom) TENURE_RESTART(recvmsg) TENURE_RESTART(recvmmsg)
TENURE_RESTART(send) TENURE_RESTART(sendto) TENURE_RESTART(sendmsg) TENURE_RESTART(sendmmsg)
TENURE_RESTART(read) TENURE_RESTART(readv) TENURE_RESTART(write) TENURE_RESTART(writev)
    // clang-format on
    // NOLINTEND(bugprone-reserved-identifier)

    /// So that a program which blocks or waits for all signals leaves this one alone.
    TENURE_DEFINE_HOOK(int, sigfillset, (sigset_t * signals)) {
  const int result = TENURE_REAL(sigfillset)(signals);
  return On::scheduled() ? sigdelset(signals, Channel::probeSignal) : result;
}

} // namespace tenure::scheduler
