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

void Quarantine::add(mock::Ref memory) {
  bytes_ += memory->size;
  held_.push_back(std::move(memory));
}

std::vector<mock::Ref> Quarantine::drain(bool all) {
  constexpr std::size_t mostBytes = std::size_t{256} << 20;
  constexpr std::size_t mostBlocks = 4096;
  std::vector<mock::Ref> out;
  while (all ? !held_.empty()
             : held_.size() > mostBlocks || (bytes_ > mostBytes && held_.size() > 1)) {
    bytes_ -= out.emplace_back(std::move(held_.front()))->size;
    held_.pop_front();
  }
  return out;
}

std::vector<mock::Ref> Quarantine::drainContext(const mock::Ref &context) {
  std::vector<mock::Ref> out;
  for (mock::Ref &memory : drain(true))
    memory->context == context ? out.push_back(std::move(memory)) : add(std::move(memory));
  return out;
}

Address Addresses::take(HandleKind kind) {
  // Past the 47 bits of a process's own addresses, so that nothing can dereference one.
  constexpr Address base = Address{0xE} << 44;
  // As from an allocator: the latest of its own size, or else of any.
  std::vector<Address> *pool = &free_[static_cast<std::size_t>(kind)];
  for (std::size_t other = 0; pool->empty() && other < kinds; ++other)
    pool = &free_[other];
  if (pool->empty())
    return base + (++taken_ * 16);
  const Address address = pool->back();
  pool->pop_back();
  return address;
}

void Addresses::giveBack(HandleKind kind, Address address) {
  if (reuses_)
    free_[static_cast<std::size_t>(kind)].push_back(address);
}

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
