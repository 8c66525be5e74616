#include "core/fork.h"

#include "base/text.h"

#include <pthread.h>

namespace tenure::core {
namespace {

/// Written only in a new child, which has one thread.
unsigned depth = 0;

[[gnu::constructor]] void countForks() {
  pthread_atfork(nullptr, nullptr, [] { ++depth; });
}

} // namespace

unsigned forkDepth() { return depth; }

void refuseInForkedChild() {
  fail(Errc::Uninitialized, "a forked child cannot use devices that its parent had started: fork "
                            "before the first use of a device, or exec");
}

} // namespace tenure::core
