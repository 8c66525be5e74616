// The `fork` step: a real child process, which tries what it has inherited, and exits.
#include "step_interpreter.h"

#include "sides.h"

#include <fmt/core.h>

#include <csignal>
#include <cstring>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tenure::executor {

using model::ObjectKind;
using model::Rule;

void StepInterpreter::fork(Index step) {
  const pid_t child = ::fork();
  if (child < 0)
    parts_.state.giveUp(fmt::format("cannot fork: {}", std::strerror(errno)));
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    runChild(step);
    _exit(0);
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  // The run log is shared, so a finding of the child's own comes first.
  if (status != 0 || parts_.state.log.hasFinding())
    parts_.state.found({Rule::Crash, "the forked child did not exit cleanly", step});
  parts_.state.log.enter(step);
}

void StepInterpreter::runChild(Index step) {
  parts_.interceptor.forked(step);
  // The parent would not learn of the child's choices, so it makes none, like the teardown.
  parts_.choices.enter(static_cast<Index>(parts_.script.actions.size() - 1));
  parts_.state.log.enter(step);
  parts_.faults.recover();
  for (Index made = 0; made < step; ++made) {
    const model::Action &maker = parts_.script.actions[made];
    const Object &object = objects_[made];
    const auto mustFail = [&](const auto &use) {
      try {
        inSubject(use);
      } catch (const Error &) {
        return;
      }
      parts_.state.fatal(
          {Rule::AfterFork, fmt::format("the child got no error from {}", maker.step.made), step});
    };
    if (!object)
      continue;
    switch (maker.made) {
    case ObjectKind::Context:
      mustFail([&] { subject_->queue(object, maker.device); });
      break;
    case ObjectKind::Queue:
      mustFail([&] { subject_->wait(object); });
      if (!parts_.state.external)
        mustFail([&] { subject_->call(object, [] {}); });
      break;
    case ObjectKind::GraphQueue:
      mustFail([&] { subject_->graph()->hostTask(object, {}, [] {}); });
      mustFail([&] { subject_->wait(object); });
      break;
    case ObjectKind::Command:
    case ObjectKind::Event:
      mustFail([&] { subject_->waitForEvent(object); });
      break;
    case ObjectKind::ObjectBundle:
      mustFail([&] { subject_->build(object); });
      break;
    case ObjectKind::Memory: // As a static's destructor would.
      inSubject([&] { subject_->free(object, memory_.at(made).address); });
      mustFail([&] { subject_->allocation(object, memory_.at(made).address); });
      break;
    case ObjectKind::HostAccessor: // Its thread is not in the child, and must not be woken.
      parts_.seen[made].command.open = true;
      break;
    case ObjectKind::Buffer:
    case ObjectKind::Id:
    case ObjectKind::ExecutableBundle:
    case ObjectKind::Kernel:
      break;
    }
  }
  inSubject([&] { subject_->shutDown(); });
  for (Index library = 0; library < loaded_.size(); ++library)
    if (loaded_[library].open)
      libraries_->close(library);
  dropEverything();
}

} // namespace tenure::executor
