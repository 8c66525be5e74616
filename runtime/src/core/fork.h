#pragma once

namespace tenure::core {

/// How many forks lie between the process that loaded tenure and this one. A child has the parent's
/// objects but neither its driver nor the threads that held its locks, so it must touch neither.
/// Written only in a new child, which has one thread.
inline unsigned forkDepth = 0;

[[noreturn]] void refuseInForkedChild();

} // namespace tenure::core
