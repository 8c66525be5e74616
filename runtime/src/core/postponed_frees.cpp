#include "core/postponed_frees.h"

#include "core/native_context.h"

namespace tenure::core {

PostponedFrees::Entry *PostponedFrees::add(const std::shared_ptr<NativeContext> &context) noexcept {
  try {
    return &entries_.emplace_back(context);
  } catch (const std::bad_alloc &) {
    return nullptr;
  }
}

void PostponedFrees::flush() noexcept {
  const Scope atOnce(nullptr);
  for (; !entries_.empty(); entries_.pop_front()) {
    entries_.front().handles = {};
    entries_.front().context->frees.fetch_add(1, std::memory_order_relaxed);
  }
}

} // namespace tenure::core
