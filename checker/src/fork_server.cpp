#include "fork_server.h"

#include "child.h"
#include "program_file.h"
#include "tenure/error.h"
#include "tenure/validation/scheduled.h"
#include "watchdog.h"

#include <fmt/core.h>

#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

namespace tenure::checker {
namespace {

using namespace std::chrono_literals;
using scheduler::Channel;

/// Empty if nothing is known against it, as of a script.
std::string_view whyUnsearchable(const ProgramFile &file) {
  if (file.changesUser)
    return "it is set-user-ID or set-group-ID, so the loader will not preload the scheduler into "
           "it; search a copy without that bit";
  if (file.isStatic)
    return "it is statically linked, so the scheduler cannot be preloaded into it; link it "
           "without -static";
  if (file.isSanitized)
    return "its sanitizer replaces the same functions as the scheduler; in place of -fsanitize, "
           "build it with `pkg-config --cflags --libs tenure-instrument`";
  return "";
}

/// Every case reads the same: the file on standard input if there is one, or else nothing.
int openInput() {
  struct stat status{};
  const bool isFile = fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode);
  return open(isFile ? "/proc/self/fd/0" : "/dev/null", O_RDONLY | O_CLOEXEC);
}

} // namespace

Descriptor::Descriptor(int number) : number(number) {
  if (number < 0)
    throw Error(Errc::OutOfResources, fmt::format("cannot open a file: {}", std::strerror(errno)));
}

Descriptor::~Descriptor() { close(number); }

SharedChannel::SharedChannel() : file(memfd_create("tenure-channel", MFD_CLOEXEC)) {
  if (ftruncate(file.number, sizeof(Channel)) != 0)
    throw std::bad_alloc();
  channel = scheduler::mapShared<Channel>(file.number);
  new (channel.get()) Channel;
}

void SharedChannel::write(const CaseRequest &request, const Program &program) const {
  channel->request = request;
  channel->request.shortWait = program.shortWait;
  using enum scheduler::StopReason;
  for (const report::Suppression &suppression : program.suppressions)
    for (const scheduler::StopReason problem : {UseAfterFree, DoubleFree, DataRace, Leak})
      if (suppression.rule == validation::ruleOf(problem))
        (suppression.text.empty() ? channel->request.ignored : channel->request.noted) |=
            Channel::bitOf(problem);
  channel->script.assign(request.script);
  channel->known.assign(request.known);
  channel->plan.assign(request.plan);
}

Environment withScheduler(const std::string &command, Environment variables) {
  if (const std::string_view why = whyUnsearchable(ProgramFile(command)); !why.empty())
    throw Error(Errc::Unsupported, fmt::format("cannot search {}: {}", command, why));
  const std::string library = ownLibraries() + "/libtenure-scheduler.so";
  // The loader would only warn, and run the program as it is.
  if (access(library.c_str(), R_OK) != 0 || library.find_first_of(": ") != std::string::npos)
    throw Error(Errc::Unavailable,
                library +
                    " is missing, or its path has a colon or a space, which LD_PRELOAD cannot");
  variables.emplace_back("LD_PRELOAD", prepended("LD_PRELOAD", library));
  variables.emplace_back(Channel::variable, "1");
  return variables;
}

ForkServer::ForkServer(const std::vector<std::string> &command, const Environment &variables)
    : name_(command.front()), input_(openInput()),
      output_(memfd_create("tenure-output", MFD_CLOEXEC)) {
  std::array<int, 2> ends{-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  socket_.emplace(ends[0]);
  fcntl(output_.number, F_SETFL, O_APPEND);
  {
    const Descriptor theirs(ends[1]);
    server_ = startChild(command, variables, [&] {
      personality(ADDR_NO_RANDOMIZE);
      const rlimit noCore{};
      setrlimit(RLIMIT_CORE, &noCore);
      dup2(input_.number, STDIN_FILENO);
      dup2(output_.number, STDOUT_FILENO);
      dup2(output_.number, STDERR_FILENO);
      dup2(shared.file.number, Channel::memoryFile);
      dup2(theirs.number, Channel::socketFile);
    });
  }
  if (!receive(1min))
    throw Error(Errc::Unsupported, fmt::format("cannot search {}: it did not start", name_));
}

ForkServer::~ForkServer() {
  kill(server_, SIGKILL);
  waitpid(server_, nullptr, 0);
}

std::optional<int> ForkServer::receive(scheduler::Time patience) {
  pollfd answer{socket_->number, POLLIN, 0};
  const timespec timeout{patience / 1s, (patience % 1s).count()};
  if (ppoll(&answer, 1, &timeout, nullptr) <= 0)
    return std::nullopt;
  if (int word = 0; read(socket_->number, &word, sizeof word) == sizeof word)
    return word;
  const std::string printed = output();
  throw Error(Errc::Unsupported,
              fmt::format("cannot search {}: it {}{}{}", name_,
                          shared.channel->server == 0 ? "ended without loading the scheduler"
                                                      : "could not fork another case",
                          printed.empty() ? "" : ", and printed:\n", printed));
}

ForkServer::Ending ForkServer::run(std::chrono::duration<double> timeout,
                                   const std::function<void()> &meanwhile) {
  constexpr off_t mostOutput = off_t{64} << 20;
  const auto discardOutput = [&](off_t past) {
    if (lseek(output_.number, 0, SEEK_END) > past)
      std::ignore = ftruncate(output_.number, 0);
  };
  discardOutput(0);
  lseek(input_.number, 0, SEEK_SET);
  Watchdog watchdog(*shared.channel);
  send(socket_->number, "", 1, MSG_NOSIGNAL);
  // The pauses are added up, so that time spent suspended or descheduled is not taken for a hang.
  for (scheduler::Time waited{};; waited += watchdog.pause()) {
    if (const std::optional<int> status = receive(waited < timeout ? watchdog.pause() : 0s))
      return {*status, false};
    if (waited >= timeout)
      break;
    watchdog.look();
    meanwhile();
    if (waited > 100ms)
      discardOutput(mostOutput);
  }
  for (int tries = 0;; ++tries) {
    if (tries < 200) // The signal is passed over while the thread is in the scheduler.
      watchdog.giveUp();
    else
      kill(shared.channel->process, SIGKILL);
    if (const std::optional<int> status = receive(10ms))
      return {*status, true};
  }
}

std::string ForkServer::output() const {
  constexpr off_t mostShown = off_t{1} << 16;
  const off_t size = lseek(output_.number, 0, SEEK_END);
  std::string text(static_cast<std::size_t>(std::min(size, mostShown)), '\0');
  std::ignore = pread(output_.number, text.data(), text.size(), size - std::ssize(text));
  return text.empty() || text.ends_with('\n') ? text : text + "\n";
}

} // namespace tenure::checker
