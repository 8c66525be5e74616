#include "trials.h"

#include "switch_state.h"
#include "tenure/properties/target.h"
#include "tenure/scheduler/shared.h"

#include <fmt/core.h>
#include <llvm/Support/Program.h>

#include <map>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tenure::mutant {
namespace {

struct Started {
  int file;
  scheduler::Shared<SwitchState> state;
};

checker::Program prepare(std::span<const std::string> words) {
  checker::Program program;
  for (std::size_t equals = 0; (equals = words.front().find('=')) != std::string::npos;
       words = words.subspan(1)) {
    const std::string name = words.front().substr(0, equals),
                      value = words.front().substr(equals + 1);
    if (name == "status")
      program.status = std::stoi(value);
    else
      setenv(name.c_str(), value.c_str(), 1);
  }
  program.command.assign(words.begin(), words.end());
  return program;
}

bool passesAlone(const checker::Program &program) {
  constexpr rlimit processorSeconds{3, 3}, noCore{0, 0};
  constexpr unsigned patience = 5;
  setrlimit(RLIMIT_CPU, &processorSeconds);
  setrlimit(RLIMIT_CORE, &noCore);
  const std::vector<llvm::StringRef> words(program.command.begin(), program.command.end());
  return llvm::sys::ExecuteAndWait(words.front(), words, std::nullopt, {"", "", ""}, patience) ==
         program.status;
}

void search(const Stretch &stretch, SwitchState &state) {
  const auto found = [&](const std::string &symptom) {
    symptom.copy(state.finding.data(), state.finding.size() - 1);
  };
  if (stretch.count == 0)
    return found(passesAlone(prepare(stretch.program)) ? "" : "fails");
  struct Stop {};
  try {
    const auto target = stretch.program.empty()
                            ? properties::scenarioTarget({.subject = stretch.subject}, false)
                            : properties::programTarget(prepare(stretch.program));
    properties::Scope scope = stretch.scope;
    if (stretch.program.empty())
      scope.stepSet = executor::loadSubject({.subject = stretch.subject});
    target->search({.scope = scope,
                    .seed = stretch.seed,
                    .cases = stretch.first + stretch.count,
                    .from = stretch.first,
                    .found = [&](const std::string &symptom, const auto & /*shrink*/) {
                      found(symptom);
                      throw Stop();
                    }});
  } catch (const std::exception &error) { // The runtime is so broken that no case can be run.
    found(fmt::format("stopped: {}", error.what()));
  } catch (Stop) { // NOLINT(bugprone-empty-catch): the unwinding has removed its temporary files.
  }
}

/// Each trial has a process, because a process can load only one subject.
class Trials {
public:
  std::size_t running() const { return running_.size(); }

  void start(const Stretch &stretch, unsigned mutant) {
    const int file = memfd_create("switch", MFD_CLOEXEC);
    if (ftruncate(file, sizeof(SwitchState)) != 0)
      throw std::system_error(errno, std::system_category(), "cannot make the switch");
    Started started{file, scheduler::mapShared<SwitchState>(file)};
    started.state->on = mutant;
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child < 0)
      throw std::system_error(errno, std::system_category(), "cannot start a process");
    if (child == 0) {
      setpgid(0, 0); // Or Ctrl-C would be taken for a crash.
      setenv(SwitchState::variable, fmt::format("/proc/{}/fd/{}", getpid(), file).c_str(), 1);
      search(stretch, *started.state);
      _exit(0);
    }
    running_[child] = std::move(started);
  }

  std::pair<scheduler::Shared<SwitchState>, Trial> awaitOne() {
    int status = 0;
    rusage used{};
    Started ended = std::move(running_.extract(wait4(-1, &status, 0, &used)).mapped());
    close(ended.file);
    if (status != 0)
      throw std::runtime_error("a search has died");
    const auto seconds = [](timeval time) {
      return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
    };
    const Trial trial{ended.state->finding.data(), seconds(used.ru_utime) + seconds(used.ru_stime)};
    return {std::move(ended.state), trial};
  }

private:
  std::map<pid_t, Started> running_;
};

} // namespace

Trial tryUnmutated(const Stretch &stretch, std::vector<bool> &reached) {
  if (reached.size() > SwitchState::capacity)
    throw std::runtime_error("there are too many mutants");
  Trials trials;
  trials.start(stretch, SwitchState::none);
  const auto [state, trial] = trials.awaitOne();
  std::copy_n(state->reached.begin(), reached.size(), reached.begin());
  return trial;
}

void tryMutants(const Stretch &stretch, std::span<const unsigned> mutants, unsigned jobs,
                const std::function<void(unsigned, const Trial &)> &done) {
  for (Trials trials; !mutants.empty() || trials.running() != 0;) {
    for (; !mutants.empty() && trials.running() < jobs; mutants = mutants.subspan(1))
      trials.start(stretch, mutants.front());
    const auto [state, trial] = trials.awaitOne();
    done(state->on, trial);
  }
}

} // namespace tenure::mutant
