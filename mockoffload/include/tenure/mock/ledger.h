#pragma once

#include "tenure/mock/layer.h"
#include "tenure/models/rule.h"

#include <functional>
#include <mutex>

namespace tenure::mock {

class Books;

/// Judges every call against the lives of the objects that it names. A call that breaks a rule is
/// reported, gets an error, and never reaches the layer below.
///
/// Work is in flight until a call has shown it finished, so lucky timing hides nothing. A wait that
/// failed counts, since nothing more can be learnt, and so does the loss of the device.
class Ledger final : public Layer {
public:
  using Report = std::function<void(const model::Violation &)>;

  Ledger(Offload &inner, Report report);
  ~Ledger() override;

  /// Reports a leak if the offload layer has not been shut down. Shutting down reports the others.
  void close();

  std::size_t livePrograms() const;
  bool isLive(ProgramHandle program) const;
  /// Counts the programs and allocations that `context` frees, for as long as anyone looks.
  std::shared_ptr<const std::uint64_t> frees(ContextHandle context) const;

private:
  Status around(Call &call, const Next &next) override;

  Report report_;
  mutable std::mutex mutex_;
  std::unique_ptr<Books> books_;
};

} // namespace tenure::mock
