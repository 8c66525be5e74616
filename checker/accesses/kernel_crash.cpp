#include "kernel_crash.h"

#include "process_state.h"

#include <fmt/core.h>

#include <csignal>
#include <cstring>
#include <sys/mman.h>
#include <ucontext.h>

namespace tenure::checker {
namespace {

constexpr std::size_t signalStackSize = std::size_t{256} << 10;

thread_local const Command *runningKernel = nullptr;
std::array<struct sigaction, NSIG> earlierActions;

void onFault(int signal, siginfo_t *info, void *context) {
  // A fault comes again when this returns.
  sigaction(signal, &earlierActions.at(static_cast<std::size_t>(signal)), nullptr);
  if (info->si_code <= 0) {
    std::raise(signal);
    return;
  }
  const Command *kernel = std::exchange(runningKernel, nullptr);
  if (kernel == nullptr)
    return;
  const auto instruction =
      static_cast<Address>(static_cast<ucontext_t *>(context)->uc_mcontext.gregs[REG_RIP]);
  std::vector<Address> calls = callsFrom(instruction, processState().behind);
  ++calls.front(); // As if it were a return address.
  const Diagnostic diagnostic{
      {model::Rule::Crash,
       fmt::format("{} dies of SIG{}{}", kernel->name, sigabbrev_np(signal),
                   signal == SIGSEGV ? fmt::format(", at address {}", info->si_addr) : ""),
       {}},
      {{"the kernel crashed", {.function = "", .stack = numberStack(calls)}},
       {"the kernel was launched", kernel->queued}}};
  const std::scoped_lock lock(processState().mutex);
  processState().log.foundInAccess(diagnostic, 1);
}

/// For a kernel that overflows its stack. A `thread_local` with a destructor would need the
/// loader's lock.
void addSignalStack() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void *memory) {
      const stack_t none{.ss_flags = SS_DISABLE};
      sigaltstack(&none, nullptr);
      munmap(memory, signalStackSize);
    });
    return made;
  }();
  thread_local bool hasLooked = false;
  if (stack_t stack{}; !std::exchange(hasLooked, true) && sigaltstack(nullptr, &stack) == 0 &&
                       stack.ss_flags == SS_DISABLE) {
    stack = {.ss_sp = mmap(nullptr, signalStackSize, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
             .ss_size = signalStackSize};
    if (stack.ss_sp != MAP_FAILED && sigaltstack(&stack, nullptr) == 0)
      pthread_setspecific(key, stack.ss_sp);
  }
}

} // namespace

CrashWatcher::CrashWatcher(const std::shared_ptr<Command> &kernel) {
  static std::atomic_flag installed;
  if (!installed.test_and_set()) {
    struct sigaction action{};
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    action.sa_sigaction = onFault;
    for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE})
      sigaction(signal, &action, &earlierActions.at(static_cast<std::size_t>(signal)));
  }
  addSignalStack();
  runningKernel = kernel.get();
}

CrashWatcher::~CrashWatcher() { runningKernel = nullptr; }

} // namespace tenure::checker
