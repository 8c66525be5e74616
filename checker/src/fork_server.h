#pragma once

#include "tenure/checker/program_runner.h"

namespace tenure::checker {

/// Owns a file descriptor.
class Descriptor {
public:
  /// Throws `Error` with the reason in `errno` if `number` is none.
  explicit Descriptor(int number);
  Descriptor(const Descriptor &) = delete;
  Descriptor &operator=(const Descriptor &) = delete;
  ~Descriptor();

  const int number;
};

/// The memory that tenure shares with a program's scheduler.
struct SharedChannel {
  SharedChannel();
  void write(const CaseRequest &request, const Program &program) const;

  Descriptor file;
  scheduler::Shared<scheduler::Channel> channel;
};

/// Throws `Error` unless the scheduler can be preloaded into `command`. Returns `variables`, and
/// those that do that.
Environment withScheduler(const std::string &command, Environment variables);

/// A program that has stopped before its first constructor, and forks a case on request.
class ForkServer {
public:
  ForkServer(const std::vector<std::string> &command, const Environment &variables);
  ~ForkServer();

  struct Ending {
    int waitStatus;
    bool ranOutOfTime;
  };
  /// Runs the case that `shared` asks for. Calls `meanwhile` every few milliseconds.
  Ending run(std::chrono::duration<double> timeout, const std::function<void()> &meanwhile);
  /// The end of what the latest case printed.
  std::string output() const;

  SharedChannel shared;

private:
  /// The server's next word, if it comes in time. Throws `Error` if the server has gone.
  std::optional<int> receive(scheduler::Time patience);

  scheduler::CorePin corePin_;
  std::string name_;
  Descriptor input_, output_;
  std::optional<Descriptor> socket_;
  pid_t server_ = 0;
};

} // namespace tenure::checker
