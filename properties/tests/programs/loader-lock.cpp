// deadlock: one thread opens a library under the lock that a library's constructor takes.
#include "mended.h"

#include <dlfcn.h>
#include <mutex>
#include <thread>

namespace {

std::mutex registry;
int plugins = 0;

} // namespace

extern "C" [[gnu::visibility("default")]] void registerPlugin(int change) {
  const std::scoped_lock lock(registry);
  plugins += change;
}

int main(int /*count*/, char **arguments) {
  const std::jthread loader([&] { dlclose(dlopen(arguments[1], RTLD_NOW)); });
  std::unique_lock lock(registry);
  if (mended())
    lock.unlock();
  dlclose(dlopen("libm.so.6", RTLD_NOW));
}
