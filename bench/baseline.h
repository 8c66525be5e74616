// libsycl's design, which the runtime's figures are ratios to.
#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

namespace tenure::bench {

/// Each kernel has a map under a mutex, and a context that dies is looked for in every kernel.
class Baseline {
public:
  class Kernel {
  public:
    void add(const void *context, const void *device, void *symbol) {
      const std::scoped_lock lock(mutex_);
      symbols_[{context, device}] = symbol;
    }

    [[gnu::noinline]] void *find(const void *context, const void *device) {
      const std::scoped_lock lock(mutex_);
      const auto entry = symbols_.find({context, device});
      return entry == symbols_.end() ? nullptr : entry->second;
    }

    void forget(const void *context) {
      const std::scoped_lock lock(mutex_);
      std::erase_if(symbols_, [&](const auto &entry) { return entry.first.first == context; });
    }

  private:
    using Key = std::pair<const void *, const void *>;
    struct Hash {
      std::size_t operator()(const Key &key) const noexcept {
        return std::hash<const void *>()(key.first) ^ (std::hash<const void *>()(key.second) << 1);
      }
    };

    std::mutex mutex_;
    std::unordered_map<Key, void *, Hash> symbols_;
  };

  Kernel &add(const std::string &name) { return kernels_[name]; }

  void destroyContext(const void *context) {
    for (auto &[name, kernel] : kernels_)
      kernel.forget(context);
  }

private:
  std::unordered_map<std::string, Kernel> kernels_;
};

} // namespace tenure::bench
