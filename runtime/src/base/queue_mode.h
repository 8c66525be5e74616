#pragma once

namespace tenure {

/// What `TENURE_QUEUES` says. It is not in `Settings`, whose layout programs have compiled in.
bool queuesAreConcurrent();

} // namespace tenure
