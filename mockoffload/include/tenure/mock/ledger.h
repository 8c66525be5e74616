#pragma once

#include "tenure/mock/layer.h"
#include "tenure/models/rule.h"

#include <functional>
#include <mutex>

namespace tenure::validation {
class Validator;
struct Object;
} // namespace tenure::validation

namespace tenure::mock {

class Mock;

/// Checks every call against the lifetimes of the objects that it names. A call that breaks a rule
/// is reported, gets an error, and never reaches the layer below.
///
/// Work is in flight until a call has shown it finished, so lucky timing hides nothing. A wait that
/// failed counts, since nothing more can be learnt, and so does the loss of the device.
class Ledger final : public Layer {
public:
  using Report = std::function<void(const model::Violation &)>;
  /// Returns whether the violation is suppressed. If so, a call whose objects are all alive goes
  /// on.
  using SuppressingReport = std::function<bool(const model::Violation &)>;

  Ledger(Offload &inner, Report report);
  /// `devices`, unless null, is the mock at the bottom of `inner`. With it the ledger can tell a
  /// pointer into freed memory from one that the host has got since, and so reports its use.
  Ledger(Offload &inner, SuppressingReport report, const Mock *devices);
  ~Ledger() override;

  /// Reports a leak if the offload layer has not been shut down. Shutting down reports the others.
  void close();

  std::size_t livePrograms() const;
  bool isLive(ProgramHandle program) const;
  /// Counts the programs and allocations that `context` frees, even after it is destroyed.
  std::shared_ptr<const std::uint64_t> frees(ContextHandle context) const;
  /// Not public. If the program or memory at that address was destroyed under work whose only waits
  /// had failed, this is the `frees` of its context. Else it is null.
  const std::uint64_t *freedOnFailedWait(const void *handle) const;
  /// What reports call the latest object at that address, such as "program#2".
  std::string labelOf(const void *handle) const;

private:
  Status around(Call &call, const Next &next) override;
  std::shared_ptr<validation::Object> find(const void *handle) const;

  const Mock *devices_;
  /// Recursive, because a report may ask the ledger.
  mutable std::recursive_mutex mutex_;
  std::unique_ptr<validation::Validator> validator_;
};

} // namespace tenure::mock
