#include "own_process.h"

#include "threads/side.h"

#include <fmt/core.h>

#include <csignal>
#include <cstring>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tenure::executor {
namespace {

/// What a strategy was asked and told, in memory that parent and child share. A strategy depends on
/// nothing else, so one that hears it all again ends in the same state.
class Minutes final : public Strategy {
public:
  explicit Minutes(Strategy &strategy) : strategy_(strategy) {}

  unsigned choose(const mock::Question &question) override {
    add({.kind = Entry::Chooses, .question = question});
    return strategy_.choose(question);
  }
  void touches(unsigned thread, const void *object) override {
    add({.kind = Entry::Touches, .thread = thread, .object = object});
    strategy_.touches(thread, object);
  }
  void yields(unsigned thread) override {
    add({.kind = Entry::Yields, .thread = thread});
    strategy_.yields(thread);
  }
  bool mayReuse() const override { return strategy_.mayReuse(); }

  void readOut() {
    for (const Entry &entry : std::span(shared().entries).first(std::exchange(shared().size, 0))) {
      if (entry.kind == Entry::Chooses)
        strategy_.choose(entry.question);
      else if (entry.kind == Entry::Touches)
        strategy_.touches(entry.thread, entry.object);
      else
        strategy_.yields(entry.thread);
    }
  }

private:
  struct Entry {
    enum Kind : std::uint8_t { Chooses, Touches, Yields } kind;
    unsigned thread;
    const void *object;
    mock::Question question;
  };
  struct Shared {
    std::size_t size;
    std::array<Entry, std::size_t{1} << 24> entries;
  };

  /// Its pages are touched only when used.
  static Shared &shared() {
    static void *const memory = mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE,
                                     MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
      throw std::bad_alloc();
    return *static_cast<Shared *>(memory);
  }

  void add(const Entry &entry) {
    if (shared_.size < shared_.entries.size())
      shared_.entries[shared_.size++] = entry;
  }

  Strategy &strategy_;
  Shared &shared_ = shared();
};

[[noreturn]] void leave(int status) {
  const On shown(Side::Neither); // TSan fails a process that ends while hidden from it.
  _exit(status);
}

} // namespace

void runInOwnProcess(ExecutorState &state, Strategy &strategy,
                     const std::function<void(Strategy &)> &runCase) {
  Minutes minutes(strategy);
  const pid_t child = [] {
    const On shown(Side::Neither);
    return fork();
  }();
  if (child < 0)
    state.giveUp(fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    state.log.keepingFailure([&] { runCase(minutes); });
    leave(0);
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
    leave(WEXITSTATUS(status));
  minutes.readOut();
}

} // namespace tenure::executor
