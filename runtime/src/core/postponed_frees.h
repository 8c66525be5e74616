#pragma once

#include "core/driver.h"

namespace tenure::core {

struct NativeContext;

/// Collects the programs and the memory that one thread lets go of, to free them later. A driver
/// may wait for unrelated work, or for the loader's lock, before it frees either. So a thread that
/// others are waiting for answers them first.
class PostponedFrees {
public:
  /// While it lives, this thread's frees go to `frees`; or are done at once, if that is null.
  class Scope {
  public:
    explicit Scope(PostponedFrees *frees) : outer_(std::exchange(current, frees)) {}
    Scope(const Scope &) = delete;
    Scope &operator=(const Scope &) = delete;
    ~Scope() { current = outer_; }

  private:
    PostponedFrees *outer_;
  };

  PostponedFrees() = default;
  PostponedFrees(const PostponedFrees &) = delete;
  PostponedFrees &operator=(const PostponedFrees &) = delete;
  ~PostponedFrees() { flush(); }

  /// Takes `handle` over if this thread is in a scope, and there is the memory to.
  template <class Handle>
  static void offer(const std::shared_ptr<NativeContext> &context,
                    UniqueHandle<Handle> &handle) noexcept {
    if (Entry *entry = current != nullptr ? current->add(context) : nullptr)
      std::get<UniqueHandle<Handle>>(entry->handles) = std::move(handle);
  }

  bool empty() const { return entries_.empty(); }
  void flush() noexcept;

private:
  struct Entry {
    std::shared_ptr<NativeContext> context;
    std::tuple<UniqueHandle<ProgramHandle>, UniqueHandle<MemoryHandle>> handles;
  };

  Entry *add(const std::shared_ptr<NativeContext> &context) noexcept;

  [[gnu::tls_model("initial-exec")]] static inline thread_local PostponedFrees *current = nullptr;
  std::list<Entry> entries_;
};

} // namespace tenure::core
