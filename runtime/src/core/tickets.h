// What a layer above needs, beyond `Queue`, to give each submission an event of its own. A ticket
// is a `Queue::mark`. The waits succeed once shutdown has waited for the work.
#pragma once

#include "core/access.h"
#include "core/queue_state.h"
#include "tenure/queue.h"

namespace tenure::core {

/// Throws in a forked child, where its locks may be held by threads that are gone.
InFlightWork &workOf(const Queue &queue);

/// Whether the work up to `ticket` is known to have succeeded. It makes no offload call.
bool isOver(const Queue &queue, std::uint64_t ticket) noexcept;
/// Asks the driver about the work up to `ticket`, and about no more if it has a marker.
bool poll(const Queue &queue, std::uint64_t ticket);
/// Waits for the work up to `ticket`, and for no more if it has a marker or is the latest.
void waitUpTo(const Queue &queue, std::uint64_t ticket);
/// Waits for all the queue's work, unless a wait or a poll of the whole queue has covered `ticket`.
void waitForAll(const Queue &queue, std::uint64_t ticket = UINT64_MAX);

} // namespace tenure::core
