#include "cases.h"

#include <cstdio>

int main(int count, char **words) {
  if (count == 1) {
    for (const auto &[name, run] : cases())
      std::puts(name.c_str());
    return 0;
  }
  sycl::queue queue;
  cases().at(words[1])(queue);
  queue.wait();
}
