#pragma once

#include "functions.h"

namespace tenure::checker {

/// Counts as one the diagnostics of a rule that come from the same stacks.
class DiagnosticSet {
public:
  struct Entry {
    Diagnostic first;
    std::uint64_t process, times = 0;
    bool suppressed = false;
  };

  /// The result lasts until the next call. Its `times` is 1 if it is new.
  Entry &add(const Diagnostic &diagnostic, std::uint64_t process) {
    std::string key(id(diagnostic.rule));
    for (const Diagnostic::Note &note : diagnostic.notes)
      key.append(note.site.function).append(std::to_string(note.site.stack));
    const auto [index, added] = indexes_.try_emplace(std::move(key), entries_.size());
    Entry &entry = added ? entries_.emplace_back(diagnostic, process) : entries_[index->second];
    ++entry.times;
    return entry;
  }
  const std::vector<Entry> &entries() const { return entries_; }

private:
  std::vector<Entry> entries_;
  std::unordered_map<std::string, std::size_t> indexes_;
};

} // namespace tenure::checker
