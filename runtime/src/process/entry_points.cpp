// The process's own runtime, and the C functions through which libraries reach it.
#include "core/access.h"
#include "core/runtime_state.h"
#include "process/default_offload.h"

#include <cstdio>

#include <pthread.h>

namespace tenure {
namespace {

Runtime *scoped = nullptr;

/// Never destroyed: libraries unregister, and statics let go of their handles, in any order.
Runtime &processRuntime() {
  static Runtime *const runtime = [] {
    const Settings settings = Settings::fromEnvironment();
    const auto start = [settings] {
      return process::startOffload(settings, [] { Access::state(processRuntime())->exit(); });
    };
    auto *const made = new Runtime({start, systemToolchain(settings), settings.cache, {}});
    Access::state(*made)->endsWithProcess = true;
    static std::mutex &guard = Access::state(*made)->forkGuard();
    const auto release = [] { guard.unlock(); };
    pthread_atfork([] { guard.lock(); }, release, release);
    return made;
  }();
  return *runtime;
}

} // namespace

Runtime &Runtime::current() { return scoped != nullptr ? *scoped : processRuntime(); }

Runtime::Scope::Scope(Runtime &runtime) : outer_(std::exchange(scoped, &runtime)) {}

Runtime::Scope::~Scope() { scoped = outer_; }

} // namespace tenure

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): LLVM's names.
void __sycl_register_lib(const void *start, std::size_t size) noexcept {
  using namespace tenure;
  Runtime *runtime = nullptr;
  try {
    runtime = &Runtime::current();
    runtime->registerLibrary(start, size);
  } catch (const std::exception &cause) {
    if (runtime == nullptr)
      std::fprintf(stderr, "tenure: %s\n", cause.what());
    else
      Access::state(*runtime)->report(cause);
  }
}

void __sycl_unregister_lib(const void *start, std::size_t /*size*/) noexcept {
  try {
    tenure::Runtime::current().unregisterLibrary(start);
  } catch (const std::exception &) { // NOLINT(bugprone-empty-catch)
    // The runtime could not be set up, which the library's registration has reported.
  }
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
