#define TENURE_SOURCE 2
#include "linking.h"

SYCL_EXTERNAL int inTheTwin(int value) { return value + 1; }

void runTheTwins(sycl::queue &queue, int *results) {
  runOwn(queue, results);
  runCommon(queue, results + 1);
}
