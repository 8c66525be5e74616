// The first code of a searched program: it finds the channel, and forks the cases.
#include "../instrument/observer.h"
#include "preload.h"

#include <bit>
#include <cstring>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tenure::scheduler {

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): the linker's names.
extern "C" RealFunction __start_tenure_real[], __stop_tenure_real[];
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)

namespace {

/// `getenv` does not work yet.
bool isSearched(char **environment) {
  for (; *environment != nullptr; ++environment)
    if (std::string_view(*environment).starts_with(Channel::variable))
      return lseek(Channel::memoryFile, 0, SEEK_END) == sizeof(Channel);
  return false;
}

/// Returns only in a case.
void serve() {
  int status = 0; // The first answer says that the server is there.
  for (char next = 0; write(Channel::socketFile, &status, sizeof status) == sizeof status &&
                      read(Channel::socketFile, &next, 1) == 1;) {
    const pid_t child = _Fork();
    if (child == 0) {
      close(Channel::socketFile);
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      return;
    }
    if (child < 0 || waitpid(child, &status, 0) != child)
      break;
  }
  _exit(0);
}

/// The library is linked with `-z initfirst`, so this comes before every other constructor.
[[gnu::constructor]] void start(int /*count*/, char ** /*arguments*/, char **environment) {
  if (!isSearched(environment))
    return;
  channel = mapShared<Channel>(Channel::memoryFile).release();
  const bool isFirst = channel->server == 0;
  // A case that calls `exec`, as a wrapper does, goes on in the new program. A child does not.
  if (!isFirst && channel->process != getpid()) {
    ++std::exchange(channel, nullptr)->result.children;
    return;
  }
  for (RealFunction &real : std::span(__start_tenure_real, __stop_tenure_real))
    real.get();
  dlerror(); // The program is not to hear of a function that its libraries lack.
  prepareHeap();
  prepareThreads();
  prepareProbes();
  observer::libraryLoaded();
  channel->stacks.catchCrashes();
  if (isFirst)
    channel->server = getpid();
  if (isFirst && !channel->request.debugged)
    serve();
  channel->process = getpid();
  beginCase();
}

} // namespace
} // namespace tenure::scheduler
