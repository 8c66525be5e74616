#pragma once

#include <cstdint>

namespace tenure::scheduler {

/// Where a thread is in instrumented code. All is zero in a thread that has run none.
struct Caller {
  /// The return address of its latest access, or of its latest call into another library.
  std::uintptr_t site;
  /// A hash of the calls that led to the function of `site`.
  std::uint64_t context;
  /// Not zero while the thread may be in code that is not instrumented, and may synchronise there
  /// unseen. Each instrumented operation takes one off.
  std::uint8_t unseen;
  /// Of its latest plain access at which it could be stopped.
  bool writes;
};

[[gnu::tls_model("initial-exec")]] inline thread_local constinit Caller caller{};

} // namespace tenure::scheduler
