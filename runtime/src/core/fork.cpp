#include "core/fork.h"

#include "base/text.h"

#include <pthread.h>

namespace tenure::core {
namespace {

[[gnu::constructor]] void countForks() {
  pthread_atfork(nullptr, nullptr, [] { ++forkDepth; });
}

} // namespace

void refuseInForkedChild() {
  fail(Errc::Uninitialized, "a forked child cannot use devices that its parent had started: fork "
                            "before the first use of a device, or exec");
}

} // namespace tenure::core
