// The checker's life in a process: its start, forks and exit.
#include "watch.h"

#include "environment.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <filesystem>
#include <pthread.h>
#include <unistd.h>

namespace tenure::checker {
namespace {

thread_local std::uint32_t thisThread = 0;

std::string setting(const char *name) {
  const char *value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string libraryBehind() {
  std::string behind = setting(environment::behind);
  if (behind == "mock")
    return setting(environment::home) +
           (onTrunk ? "/trunk/libLLVMOffload.so" : "/22/libLLVMOffload.so.22.1");
  std::error_code ignored;
  if (behind.empty())
    return std::filesystem::read_symlink(
        setting(environment::folder) + "/" + std::to_string(getpid()), ignored);
  return behind;
}

void inChild() {
  Watch &state = watch();
  thisThread = 0;
  state.inherited = state.inherited || state.judge->books().starts() != 0;
  if (!state.inherited) {
    forgetStacks();
    state.begin();
  }
  state.mutex.unlock();
}

void atExit(void * /*nothing*/) {
  Watch &state = watch();
  const std::scoped_lock lock(state.mutex);
  if (state.inherited)
    return;
  state.judge->exit();
  state.journal.exit(state.calls);
}

/// A handler that is added now runs after the destructors of every other library.
[[gnu::destructor]] void unload() { abi::__cxa_atexit(atExit, nullptr, nullptr); }

} // namespace

Watch::Watch()
    : journal(setting(environment::folder), setting(environment::trace),
              !setting(environment::ask).empty()),
      addresses(!setting(environment::reuse).empty()),
      failing(std::strtoull(setting(environment::fail).c_str(), nullptr, 10)) {
  begin();
  const std::string path = libraryBehind();
  library_ = dlopen((environment::untouched + path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library_ == nullptr) {
    journal.problem(std::string("cannot load liboffload: ") + dlerror());
  } else if ((entry(liboffload::onlyOnTrunk) != nullptr) != onTrunk) {
    journal.problem(path +
                    (onTrunk ? " is LLVM 22's liboffload, but trunk's is wanted"
                             : " is trunk's liboffload, but LLVM 22's is wanted") +
                    " (see --api)");
    library_ = nullptr;
  }
  free_ = entry("olMemFree");
  pthread_atfork([] { watch().mutex.lock(); }, [] { watch().mutex.unlock(); }, inChild);
}

void Watch::begin() {
  calls = 0;
  judge.emplace([this](const Breach &breach) { return journal.found(breach); }, Judge::Manner{});
  journal.open(onTrunk);
}

Entry Watch::entry(const char *name) const {
  if (library_ == nullptr)
    return nullptr;
  const auto found = reinterpret_cast<Entry>(dlsym(library_, name));
  dlerror(); // The program is not to see this one.
  return found;
}

void Watch::release(const std::vector<mock::Ref> &memory) {
  for (const mock::Ref &block : memory) {
    std::unique_lock lock(mutex);
    const Address address = std::exchange(block->behind, 0);
    const Address first = onTrunk && block->context ? block->context->behind : address;
    lock.unlock();
    free_(first, address, 0, 0, 0, 0, 0, 0);
  }
}

Watch &watch() {
  static auto *const state = new Watch;
  return *state;
}

std::uint32_t threadId() {
  if (thisThread == 0)
    thisThread = static_cast<std::uint32_t>(gettid());
  return thisThread;
}

} // namespace tenure::checker
