// Memory is freed under a copy that reads it. That is the caller's fault, which `tenure run` must
// find. With any argument the program waits first, and is right.
// Report: kokkos/kokkos#4086
#include <tenure/runtime.h>

int main(int argc, char ** /*argv*/) {
  const tenure::Context context = tenure::Runtime::current().defaultContext(0);
  const tenure::Queue queue = context.createQueue(0);
  const int written = 7;
  void *from = context.allocate(tenure::MemoryKind::Device, sizeof written, 0);
  void *to = context.allocate(tenure::MemoryKind::Shared, sizeof written, 0);
  queue.fill(from, std::as_bytes(std::span(&written, 1)), sizeof written);
  queue.copy(to, from, sizeof written);
  if (argc > 1)
    queue.wait();
  context.free(from);
  queue.wait();
  const int copied = *static_cast<const int *>(to);
  context.free(to);
  return copied == written ? 0 : 1;
}
