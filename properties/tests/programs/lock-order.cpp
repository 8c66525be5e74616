// deadlock: a reader and a writer take two locks in opposite orders.
#include "mended.h"

#include <mutex>
#include <shared_mutex>
#include <thread>

int main() {
  std::shared_mutex table;
  std::recursive_mutex log;
  const std::jthread reader([&] {
    const std::shared_lock reading(table);
    const std::scoped_lock logging(log);
  });
  std::unique_lock writing(table, std::defer_lock);
  if (mended())
    writing.lock();
  const std::scoped_lock logging(log);
  if (!writing)
    writing.lock();
}
