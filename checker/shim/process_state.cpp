// What the checker does when its process starts, forks and exits.
#include "process_state.h"

#include "access_checks.h"
#include "environment.h"
#include "liboffload/identify.h"
#include "scheduling.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <filesystem>
#include <pthread.h>
#include <unistd.h>
#include <utility>

namespace tenure::checker {
namespace {

thread_local std::uint32_t thisThread = 0;

std::string libraryBehind() {
  std::string behind = setting(environment::behind);
  if (behind == "mock")
    return setting(environment::home) + "/" + versionOf(api).name + "/" +
           (api == Api::Trunk ? "libLLVMOffload.so" : versionOf(api).soname);
  std::error_code ignored;
  if (behind.empty())
    return std::filesystem::read_symlink(
        setting(environment::folder) + "/" + std::to_string(getpid()), ignored);
  return behind;
}

/// Why `library` cannot stand behind this checker, or nothing.
std::string mismatch(void *library, const std::string &path) try {
  const bool named = !setting(environment::api).empty();
  const Api found = liboffload::identify(library, path, named ? std::optional(api) : std::nullopt);
  return found == api ? ""
                      : path + " is " + versionOf(found).title + " liboffload, but " +
                            versionOf(api).title + " is wanted (see --api)";
} catch (const Error &error) {
  return error.what();
}

void inChild() {
  ProcessState &state = processState();
  thisThread = 0;
  state.inherited = state.inherited || state.validator->tracker().starts() != 0;
  if (!state.inherited) {
    forgetStacks();
    state.begin();
  }
  state.mutex.unlock();
}

void atExit(void * /*nothing*/) {
  const SideScope uninterrupted(scheduler::Side::Service);
  ProcessState &state = processState();
  const std::scoped_lock lock(state.mutex);
  if (state.inherited)
    return;
  // An exit from inside a call cannot release anything: that call may hold the driver's locks.
  if (callsUnderWay == 0)
    state.validator->exit();
  state.log.exit(state.calls);
}

/// A handler that is added now runs after the destructors of every other library.
[[gnu::destructor]] void unload() { abi::__cxa_atexit(atExit, nullptr, nullptr); }

} // namespace

std::string setting(const char *name) {
  const char *value = std::getenv(name);
  return value != nullptr ? value : "";
}

ProcessState::ProcessState()
    : log(setting(environment::folder), setting(environment::trace),
          !setting(environment::ask).empty()) {
  begin();
  const std::string path = libraryBehind();
  library_ = dlopen((environment::untouched + path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library_ == nullptr) {
    log.problem(std::string("cannot load liboffload: ") + dlerror());
  } else if (const std::string problem = mismatch(library_, path); !problem.empty()) {
    log.problem(problem);
    library_ = nullptr;
  }
  free_ = entry("olMemFree");
  if (const Entry watch = entry(validation::DeviceWatcher::symbol)) {
    behind = reinterpret_cast<const void *>(watch);
    watch(std::bit_cast<Address>(static_cast<validation::DeviceWatcher *>(&AccessChecks::get())), 0,
          0, 0, 0, 0, 0, 0);
  }
  pthread_atfork([] { processState().mutex.lock(); }, [] { processState().mutex.unlock(); },
                 inChild);
}

void ProcessState::begin() {
  calls = 0;
  chooser = makeChooser();
  faults.emplace(*chooser);
  validator.emplace([this](const Diagnostic &diagnostic) { return log.found(diagnostic); },
                    Validator::Options{});
  log.open(api);
}

Entry ProcessState::entry(const char *name) const {
  if (library_ == nullptr)
    return nullptr;
  const auto found = reinterpret_cast<Entry>(dlsym(library_, name));
  dlerror(); // Clears the error, so that the program does not see it.
  return found;
}

void ProcessState::release(const std::vector<Ref> &memory) {
  for (const Ref &block : memory) {
    std::unique_lock lock(mutex);
    const Address address = std::exchange(block->driverHandle, 0);
    const Address first =
        api == Api::Trunk && block->context ? block->context->driverHandle : address;
    lock.unlock();
    free_(first, address, 0, 0, 0, 0, 0, 0);
  }
}

ProcessState &processState() {
  static auto *const state = [] {
    const SideScope uninterrupted(scheduler::Side::Service);
    return new ProcessState;
  }();
  return *state;
}

std::uint32_t numberStack(std::span<const Address> frames, std::uint64_t unloads) {
  const std::scoped_lock lock(processState().mutex);
  return processState().log.stack(frames, unloads);
}

std::uint32_t threadId() {
  if (const scheduler::Service *service = schedulerService())
    return service->thread();
  if (thisThread == 0)
    thisThread = static_cast<std::uint32_t>(gettid());
  return thisThread;
}

} // namespace tenure::checker
