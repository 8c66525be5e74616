#include "tenure/temporary_folder.h"

#include "base/text.h"

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

namespace tenure {
namespace {

/// The process that removes its folders on a signal, and the command that does so. A signal handler
/// cannot walk a folder itself, because that allocates.
pid_t cleaningProcess = 0;
std::vector<const char *> *removal = nullptr;

void removeAndDie(int signal) {
  const pid_t child = getpid() == cleaningProcess ? _Fork() : -1;
  if (child == 0) {
    execv(removal->front(), const_cast<char *const *>(removal->data()));
    _exit(1);
  }
  if (child > 0)
    waitpid(child, nullptr, 0);
  std::raise(signal);
}

/// Changes the command, while the handler cannot run.
template <class Change> void changeRemoval(const Change &change) {
  if (getpid() != cleaningProcess)
    return;
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &before);
  change(*removal);
  sigprocmask(SIG_SETMASK, &before, nullptr);
}

} // namespace

TemporaryFolder::TemporaryFolder(std::string parent) {
  const char *variable = std::getenv("TMPDIR");
  if (parent.empty())
    parent = variable != nullptr && *variable != '\0' ? variable : "/tmp";
  std::error_code error;
  location_ = std::filesystem::absolute(parent + "/tenure-XXXXXX", error);
  if (mkdtemp(location_.data()) == nullptr)
    fail(Errc::OutOfResources, "cannot make a temporary folder in ", parent, ": ",
         std::strerror(errno));
  changeRemoval([&](auto &words) { words.insert(words.end() - 1, location_.c_str()); });
  path_ = location_;
  if (location_.find('%') == std::string::npos)
    return;
  const std::filesystem::path process = std::filesystem::canonical("/proc/self", error);
  descriptor_ = open(location_.c_str(), O_DIRECTORY | O_CLOEXEC);
  if (!error && descriptor_ >= 0)
    path_ = concat(process.string(), "/fd/", descriptor_);
}

TemporaryFolder::~TemporaryFolder() {
  if (descriptor_ >= 0)
    close(descriptor_);
  std::error_code ignored;
  std::filesystem::remove_all(location_, ignored);
  changeRemoval([&](auto &words) { std::erase(words, location_.c_str()); });
}

void TemporaryFolder::removeAllOnInterrupt() {
  removal = new std::vector<const char *>{"/bin/rm", "-rf", "--", nullptr};
  cleaningProcess = getpid();
  struct sigaction action{};
  action.sa_handler = removeAndDie;
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  sigfillset(&action.sa_mask);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE})
    if (struct sigaction old{}; sigaction(signal, nullptr, &old) == 0 && old.sa_handler == SIG_DFL)
      sigaction(signal, &action, nullptr);
}

} // namespace tenure
