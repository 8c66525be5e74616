// tenure-c++ -shared -fPIC -DANSWER=1 plugin.cpp -o plugin-1.so
//
// Every build of this has a kernel called `Answer`, and each one's is different.
#include <sycl/sycl.hpp>

class Answer;

extern "C" __attribute__((visibility("default"))) int submitAnswer(sycl::queue &queue,
                                                                   int *result) {
  queue.single_task<Answer>([=] { *result = ANSWER; });
  return ANSWER;
}
