// crash: a static's constructor starts a thread, which uses a static that is made later.
#include "mended.h"

#include <memory>
#include <mutex>
#include <thread>

namespace {

struct Settings {
  std::mutex mutex;
  int level = 1;
};

Settings *settings = nullptr;
std::once_flag made;

void makeSettings() {
  std::call_once(made, [] { settings = new Settings; });
}

void watchSettings() {
  if (mended())
    makeSettings();
  const std::scoped_lock lock(settings->mutex);
  ++settings->level;
}

// NOLINTBEGIN(bugprone-throwing-static-initialization): this is about such code.
const std::jthread watcher(watchSettings);
const bool ready = (makeSettings(), true);
// NOLINTEND(bugprone-throwing-static-initialization)

} // namespace

int main() { return ready ? 0 : 1; }
