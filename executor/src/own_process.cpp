#include "own_process.h"

#include "tenure/scheduler/transcript.h"

#include <fmt/core.h>

#include <csignal>
#include <cstring>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tenure::executor {

void runInOwnProcess(ExecutorState &state, Strategy &strategy,
                     const std::function<void(Strategy &)> &runCase) {
  static const auto transcript = scheduler::mapShared<scheduler::Transcript>();
  transcript->clear();
  scheduler::Transcript::Writer writer(strategy, *transcript);
  const pid_t child = fork();
  if (child < 0)
    state.giveUp(fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    state.log.keepingFailure([&] { runCase(writer); });
    _exit(0);
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  state.log.rethrow();
  if (state.log.hasFinding() && state.onFinding != nullptr)
    state.onFinding();
  if (WIFSIGNALED(status)) {
    std::signal(WTERMSIG(status), SIG_DFL);
    std::raise(WTERMSIG(status));
  }
  if (status != 0)
    _exit(WEXITSTATUS(status));
  transcript->replayTo(strategy);
}

} // namespace tenure::executor
