// One case of a program: who answers its questions, and how it fails and ends.
#include "preload.h"

#include "tenure/scheduler/service.h"

#include <cstdio>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

namespace tenure::scheduler {
namespace {

class Planned final : public Strategy {
  unsigned choose(const Question &question) override {
    const std::span<const unsigned> plan = channel->plan.items();
    // Whoever made the plan sees from the transcript if it did not fit.
    if (const std::size_t next = asked_++; next < plan.size() && question.allows(plan[next]))
      return plan[next];
    return question.topic == Topic::Reuse && channel->request.reuseEverything ? 1 : question.usual;
  }

  std::size_t asked_ = 0;
};

std::vector<Choice> copyOf(const ChoiceLog &log) {
  return {log.items().begin(), log.items().end()};
}

/// Nothing of a case is ever destroyed: its threads may run until the process is gone.
Strategy &requestedStrategy() {
  const Channel::Request &request = channel->request;
  switch (request.answers) {
  case Channel::Answers::Usual:
    break;
  case Channel::Answers::Random:
    return *randomStrategy(request.random).release();
  case Channel::Answers::Nearby:
    return *nearbyStrategy(copyOf(channel->known), Rng(rc::Random(request.random.seed)),
                           request.nearby)
                .release();
  case Channel::Answers::Planned:
    channel->transcript.clear();
    return *new Transcript::Writer(*new Planned, channel->transcript);
  }
  return *new Strategy;
}

class CaseRecorder final : public ChoiceRecorder {
public:
  CaseRecorder() : ChoiceRecorder(copyOf(channel->script), requestedStrategy(), channel->choices) {}

  unsigned choose(const Question &question) override {
    Channel::Result &result = channel->result;
    result.length.count(question);
    result.digest = mix(result.digest, question.hash());
    return ChoiceRecorder::choose(question);
  }

private:
  void chose(const Choice &choice, bool /*scripted*/) override {
    if (channel->request.detailed)
      channel->stacks.add(StackLog::Role::Choice, choice.scope,
                          channel->choices.items().size() - 1);
  }
};

[[noreturn]] void fail(StopReason problem, const std::string &message) {
  channel->message[message.copy(channel->message.data(), channel->message.size() - 1)] = '\0';
  if (hooks.freedObject != nullptr)
    channel->result.block = hooks.heap->freedBlockAt(hooks.freedObject);
  channel->result.problem = problem;
  channel->stacks.add(problem, *hooks.scheduler);
  if (channel->request.debugged) {
    dprintf(STDERR_FILENO, "tenure: %s\n", message.c_str());
    std::raise(SIGTRAP);
  }
  _exit(1);
}

/// A child process, a thread that the scheduler has not started, or an alarm may yet end a wait.
bool awaitOutside() {
  static constinit std::uint32_t childrenAwaited = 0;
  static constinit bool wasThere = false;
  siginfo_t child{};
  itimerval alarm{};
  struct stat tasks{};
  // The folder has two links of its own, and keeps the main thread's entry after that has ended.
  const std::size_t known =
      hooks.scheduler->liveThreads() + (hooks.scheduler->thread(mainThread).isAlive() ? 2 : 3);
  const bool isThere =
      (waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0 && child.si_pid == 0) ||
      (stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > known) ||
      (getitimer(ITIMER_REAL, &alarm) == 0 && timerisset(&alarm.it_value));
  // One that has just gone may have acted first.
  const bool newChild = childrenAwaited != channel->result.children;
  childrenAwaited = channel->result.children;
  const bool posted = std::atomic_ref(hooks.postedOutside).exchange(false);
  if (!std::exchange(wasThere, isThere) && !isThere && !newChild && !posted)
    return false;
  channel->result.awaitedOutside = true;
  usleep(1000);
  return true;
}

class ProgramService final : public Service {
  bool controlsCaller() const override { return On::scheduled(); }
  ThreadId thread() const override { return hooks.scheduler->current(); }
  void point(Point point) override {
    if (On::subject())
      withScheduler([&](Scheduler &scheduler) { scheduler.point(point, this); });
  }
  unsigned choose(const Question &question) override {
    return withScheduler(
        [&](Scheduler &scheduler) { return scheduler.strategy().choose(question); });
  }
  Side moveTo(Side side) override { return On::moveTo(side); }
};

void inForkedChild() {
  if (On::moveTo(Side::Neither) != Side::Neither)
    ++channel->result.children;
}

void endCase(int status, void * /*data*/) {
  pointAt(PointKind::Exit, channel);
  if (status == 0) // A program that gives up need not tidy.
    checkLeaks();
}

} // namespace

extern "C" [[gnu::visibility("default")]] Service *tenureSchedulerService() {
  static constinit ProgramService service;
  return &service;
}

void beginCase() {
  const Channel::Request &request = channel->request;
  // A run that is reported keeps each line that it prints. The heap must be the same either way.
  static constinit std::array<char, BUFSIZ> output{};
  setvbuf(stdout, output.data(), request.detailed ? _IOLBF : _IOFBF, output.size());
  pthread_atfork(nullptr, nullptr, inForkedChild);
  // The first handler runs last, so other threads get a turn after every static's destructor.
  on_exit(endCase, nullptr);
  channel->result = {};
  channel->notes.clear();
  channel->stacks.clear();
  hooks.wholeProgram = true;
  hooks.scheduler = new Scheduler;
  hooks.scheduler->begin({.strategy = new CaseRecorder,
                          .fail = fail,
                          .describe = nameOf,
                          .awaitOutside = awaitOutside,
                          .shortWait = request.shortWait,
                          .anyWaiter = true,
                          .mostIdleRounds = request.mostIdleRounds,
                          .progress = &channel->progress});
  if (isInstrumented)
    beginInstrumented();
  beginMainThread();
  On::moveTo(Side::Subject);
}

// The loader goes by its caller's address, which only a tail call keeps. Its lock is the C
// library's own, so a thread that finds it taken is found by a probe.
TENURE_DEFINE_HOOK(void *, dlopen, (const char *file, int mode)) {
  pointAt(PointKind::Load, channel);
  [[clang::musttail]] return TENURE_REAL(dlopen)(file, mode);
}

TENURE_DEFINE_HOOK(int, dlclose, (void *library)) {
  pointAt(PointKind::Load, channel);
  const int result = TENURE_REAL(dlclose)(library);
  pointAt(PointKind::Load, channel);
  return result;
}

} // namespace tenure::scheduler
