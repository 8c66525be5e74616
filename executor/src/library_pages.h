#pragma once

#include "tenure/models/rule.h"

#include <csignal>
#include <deque>
#include <functional>
#include <vector>

namespace tenure::executor {

/// Pages for libraries. Those of an unloaded library stay reserved and unreadable, so that a late
/// read is caught at once, and their address comes back only on request.
class LibraryPages {
public:
  struct Range {
    char *start = nullptr;
    std::size_t size = 0;
  };

  /// `onRead` is called from a signal handler, and must not return.
  explicit LibraryPages(std::function<void(const model::Violation &)> onRead);
  LibraryPages(const LibraryPages &) = delete;
  LibraryPages &operator=(const LibraryPages &) = delete;
  ~LibraryPages();

  /// Whether the pages that were unloaded last could hold `size` bytes.
  bool canReuse(std::size_t size) const;

  /// Writable pages for a light library.
  Range map(std::size_t size, bool reuse);
  void unmap(Range range, const std::string &library);

  /// Reserves what `dlclose` has just given up.
  void guard(Range range, const std::string &library);
  /// Gives the latest such reservation back, for the loader to use again.
  void unguardLatest();

  /// Forgets the unloaded libraries, at the end of a case.
  void clear();

private:
  struct Unloaded {
    Range range;
    std::string library;
    bool ours;
  };

  static void onFault(int signal, siginfo_t *info, void *context);
  void remember(Unloaded unloaded);
  void forgetOldest();

  std::function<void(const model::Violation &)> onRead_;
  std::deque<Unloaded> unloaded_;
  /// Single pages from earlier cases: mapping new ones costs more.
  std::vector<char *> spare_;
};

} // namespace tenure::executor
