// crash: a library says that it is done before it has returned, and is closed under its thread.
#include "mended.h"

#include <dlfcn.h>
#include <latch>
#include <thread>

namespace {

std::latch done(1);

} // namespace

int main(int /*count*/, char **arguments) {
  void *library = dlopen(arguments[1], RTLD_NOW);
  const auto work = reinterpret_cast<std::size_t (*)(void (*)())>(dlsym(library, "work"));
  std::jthread worker(work, [] { done.count_down(); });
  done.wait();
  if (mended())
    worker.join();
  dlclose(library);
}
