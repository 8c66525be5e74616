#pragma once

#include "tenure/mock/ledger.h"
#include "tenure/models/observation.h"
#include "tenure/settings.h"
#include "tenure/snapshot.h"

#include <map>

namespace tenure::executor {

/// Checks the subject's snapshot between steps, and so finds a dangling cache entry at the
/// step that leaves it, before anything uses it.
class Audit {
public:
  Audit(const model::Script &script, const mock::Ledger &ledger, CachePolicy cache);

  const std::string &linkName(model::Index symbol) const { return linkNames_[symbol]; }
  std::span<const std::string> linkNames() const { return linkNames_; }
  /// `model::none` if the scenario has no such name.
  model::Index symbolNamed(std::string_view linkName) const {
    const auto known = symbols_.find(linkName);
    return known == symbols_.end() ? model::none : known->second;
  }
  /// Empty while the step that loads it has not ended.
  std::string_view libraryName(LibraryId id) const {
    const auto known = libraries_.find(id);
    return known == libraries_.end() ? std::string_view() : script_.libraries[known->second].name;
  }
  void made(ContextId id, model::Index context) { contexts_[id] = context; }
  void loaded(LibraryId id, model::Index library) { libraries_[id] = library; }

  /// Throws a `Violation` if the snapshot contradicts itself or the ledger. Otherwise fills in what
  /// the model is to check.
  void check(const Snapshot &snapshot, model::LiveObjects &live);
  /// The part of that which needs only the snapshot's images, contexts and programs.
  void checkPrograms(const Snapshot &snapshot) const;

private:
  void checkWarmKernels(const Snapshot &snapshot) const;
  void checkLibraryNames(const Snapshot &snapshot) const;
  void checkEvictions(const Snapshot &snapshot);
  std::string contextName(ContextId id) const;
  model::Index symbolOf(const Snapshot::Symbol &symbol) const;

  const model::Script &script_;
  const mock::Ledger &ledger_;
  CachePolicy cache_;
  std::vector<std::string> linkNames_;
  std::unordered_map<std::string_view, model::Index> symbols_;
  std::map<ContextId, model::Index> contexts_;
  std::map<LibraryId, model::Index> libraries_;
  /// From the snapshot before.
  std::vector<Snapshot::Program> programs_;
  CacheCounters counters_;
};

} // namespace tenure::executor
