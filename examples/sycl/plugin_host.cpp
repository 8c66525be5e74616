// plugin_host PLUGIN...
//
// Loads, launches and unloads the plugins at random, often with a launch still in flight. Each
// launch must run its own plugin's kernel, and each unload must really unmap the plugin.
#include <sycl/sycl.hpp>

#include <cstdlib>
#include <dlfcn.h>
#include <iostream>
#include <random>
#include <vector>

namespace {

struct Plugin {
  const char *path;
  void *handle;
};

} // namespace

int main(int count, char **arguments) {
  std::vector<Plugin> plugins;
  for (int i = 1; i < count; ++i)
    plugins.push_back({arguments[i], nullptr});
  if (plugins.empty()) {
    std::cerr << "usage: plugin_host PLUGIN...\n";
    return 2;
  }

  // A search runs the program many times, and a few steps in each do.
  const std::size_t each = std::getenv("TENURE_SEARCHED") != nullptr ? 10 : 1000;
  sycl::queue queue;
  int *results = sycl::malloc_shared<int>(each, queue);
  if (results == nullptr) {
    std::cerr << "no memory on the device\n";
    return 1;
  }
  std::vector<int> expected;
  std::size_t unloads = 0;
  std::size_t stillMapped = 0;
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the same steps in every run.
  while (expected.size() < each || unloads < each) {
    Plugin &plugin = plugins[random() % plugins.size()];
    if (plugin.handle == nullptr) {
      plugin.handle =
          dlopen(plugin.path, RTLD_NOW | (random() % 2 == 0 ? RTLD_LOCAL : RTLD_GLOBAL));
      if (plugin.handle == nullptr) {
        std::cerr << dlerror() << '\n';
        return 2;
      }
    } else if (expected.size() < each && random() % 2 == 0) {
      const auto submit =
          reinterpret_cast<int (*)(sycl::queue &, int *)>(dlsym(plugin.handle, "submitAnswer"));
      expected.push_back(submit(queue, results + expected.size()));
    } else {
      dlclose(plugin.handle);
      plugin.handle = dlopen(plugin.path, RTLD_NOW | RTLD_NOLOAD);
      stillMapped += plugin.handle != nullptr ? 1 : 0;
      ++unloads;
    }
  }
  queue.wait();

  std::size_t wrong = 0;
  for (std::size_t i = 0; i < each; ++i)
    wrong += results[i] != expected[i] ? 1 : 0;
  sycl::free(results, queue);
  std::cout << wrong << " of " << each << " launches ran another plugin's kernel; " << stillMapped
            << " of " << unloads << " unloads left the plugin mapped\n";
  return wrong == 0 && stillMapped == 0 ? 0 : 1;
}
