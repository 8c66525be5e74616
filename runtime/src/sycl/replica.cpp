#include "sycl/replica.h"

#include "base/text.h"
#include "core/access.h"
#include "core/context_state.h"
#include "core/tickets.h"

#include <cstring>

namespace sycl::detail {

Replica::Replica(const context &in, const device &target, size_t size, size_t alignment)
    : core_(coreOf(in)), context_(Access::state(in)),
      memory_(std::make_shared<tenure::core::Allocations::Extracted>()), device_(indexOf(target)) {
  if (size == 0)
    return;
  try {
    data_ = static_cast<std::byte *>(
        core_->allocate(tenure::MemoryKind::Device, size, device_, alignment));
  } catch (const tenure::Error &error) {
    if (error.code() == tenure::Errc::Uninitialized || error.code() == tenure::Errc::DeviceLost)
      translate(error);
    // NVIDIA's plugin does not say that it was memory which ran out.
    std::throw_with_nested(
        exception(errc::memory_allocation,
                  tenure::concat("no room for a buffer of ", size, " bytes: ", error.what())));
  }
}

Replica::~Replica() {
  if (!core_)
    return;
  if (tenure::core::ContextState &in = *tenure::Access::state(*core_); !in.runtime->inherited())
    *memory_ = in.allocations.extract(data_);
}

bool Replica::isFor(const context &in, const device &target) const {
  return core_ && device_ == indexOf(target) && core_->id() == coreOf(in).id();
}

void Replica::copyFrom(const Replica &source, std::span<const ByteRange> parts, size_t base,
                       std::list<tenure::Queue> &unfinished) const {
  const Replica &driven = onDevice() ? *this : source;
  if (!driven.core_) {
    for (const ByteRange &part : parts)
      std::memmove(at(part.begin - base), source.at(part.begin), part.size());
    return;
  }
  guarded([&] {
    // A queue of its own, so that it waits for no kernel that does not write these bytes.
    std::list<tenure::Queue> own{driven.core_->createQueue(driven.device_)};
    const tenure::Queue &queue = own.front();
    tenure::core::InFlightWork::Held sides{{driven.memory_}, {(onDevice() ? source : *this).owner}};
    try {
      for (const ByteRange &part : parts)
        queue.copy(at(part.begin - base), source.at(part.begin), part.size());
      tenure::core::waitForAll(queue);
    } catch (...) {
      try { // The caller may free the host's side next, so no copy should be left running.
        tenure::core::waitForAll(queue);
      } catch (const std::exception &) { // The first error is the one to report.
        tenure::core::workOf(queue).keep(std::move(sides));
        unfinished.splice(unfinished.end(), own);
      }
      throw;
    }
  });
}

} // namespace sycl::detail
