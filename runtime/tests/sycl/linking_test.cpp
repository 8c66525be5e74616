// Device code of several sources and libraries.
#define TENURE_SOURCE 1
#include "linking.h"

#include "fixture.h"

namespace tenure::test {
namespace {

using Linking = OnAQueue;

TEST_F(Linking, WhatIsPrivateToASourceStaysApartAndWhatIsInlineIsOne) {
  int *results = shared<int>(4);
  runOwn(queue, results);
  runCommon(queue, results + 1);
  runTheTwins(queue, results + 2);
  EXPECT_EQ(std::vector(results, results + 4), (std::vector{111, 5, 212, 5}));
}

TEST_F(Linking, AKernelCallsIntoAnotherSourceAndAnotherLibrary) {
  int *results = shared<int>(3);
  queue
      .parallel_for(
          sycl::nd_range<1>(3, 3),
          [=](sycl::nd_item<1> at) { results[at.get_local_id(0)] = inALibrary(inTheTwin(3)); })
      .wait();
  EXPECT_EQ(std::vector(results, results + 3), (std::vector{16, 17, 18}));
}

} // namespace
} // namespace tenure::test
