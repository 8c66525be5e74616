#include "child.h"

#include "tenure/error.h"

#include <fmt/core.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <tuple>
#include <unistd.h>

namespace tenure::checker {
namespace {

/// Holds back every signal but those of job control, for `sigtimedwait`.
class HeldSignals {
public:
  HeldSignals() {
    sigfillset(&held);
    for (const int stop : {SIGTSTP, SIGTTIN, SIGTTOU})
      sigdelset(&held, stop);
    sigprocmask(SIG_BLOCK, &held, &mask_);
    const struct sigaction usual{};
    sigaction(SIGCHLD, &usual, &onChild_); // If it is ignored, a child's status is lost.
  }
  HeldSignals(const HeldSignals &) = delete;
  HeldSignals &operator=(const HeldSignals &) = delete;
  ~HeldSignals() { restore(); }

  void restore() const {
    sigaction(SIGCHLD, &onChild_, nullptr);
    sigprocmask(SIG_SETMASK, &mask_, nullptr);
  }

  sigset_t held{};

private:
  sigset_t mask_{};
  struct sigaction onChild_{};
};

ChildResult await(pid_t child, const HeldSignals &signals, const std::function<void()> &meanwhile) {
  constexpr timespec pause{0, 10'000'000};
  ChildResult ending;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t info{};
    const int signal = sigtimedwait(&signals.held, &info, meanwhile ? &pause : nullptr);
    if (meanwhile)
      meanwhile();
    ending.interrupted = ending.interrupted || signal == SIGINT || signal == SIGTERM ||
                         signal == SIGHUP || signal == SIGQUIT;
    // What the terminal sends, and what the child sends to its group, the child gets by itself.
    if (signal > 0 && signal != SIGCHLD && info.si_code <= SI_USER && info.si_pid != child)
      kill(child, signal);
  }
  ending.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  ending.exitStatus = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + ending.signal;
  return ending;
}

} // namespace

std::string ownLibraries() {
  return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() / "lib/tenure";
}

std::string prepended(const char *name, const std::string &item) {
  const char *rest = std::getenv(name);
  return rest != nullptr && *rest != '\0' ? item + ":" + rest : item;
}

pid_t startChild(const std::vector<std::string> &command, const Environment &variables,
                 const std::function<void()> &prepare) {
  std::vector<char *> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i)
    arguments[i] = const_cast<char *>(command[i].c_str());
  std::array<int, 2> failure{};
  const pid_t child = pipe2(failure.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (const auto &[name, value] : variables)
      if (value.empty())
        unsetenv(name);
      else
        setenv(name, value.c_str(), 1);
    prepare();
    execvp(arguments.front(), arguments.data());
    std::ignore = write(failure[1], &errno, sizeof errno);
    _exit(127);
  }
  int cause = child < 0 ? errno : 0;
  if (child > 0) {
    close(failure[1]);
    std::ignore = read(failure[0], &cause, sizeof cause);
    close(failure[0]);
    if (cause != 0)
      waitpid(child, nullptr, 0);
  }
  if (cause != 0)
    throw Error(Errc::InvalidArgument,
                fmt::format("cannot run {}: {}", command.front(), std::strerror(cause)));
  return child;
}

ChildResult runChild(const std::vector<std::string> &command, const Environment &variables,
                     const std::function<void()> &meanwhile) {
  const HeldSignals signals;
  return await(startChild(command, variables, [&] { signals.restore(); }), signals, meanwhile);
}

} // namespace tenure::checker
