#pragma once

#include "executor_state.h"
#include "scenario_chooser.h"
#include "tenure/mock/ledger.h"
#include "tenure/mock/mock.h"
#include "tenure/models/observation.h"

#include <map>
#include <set>

namespace tenure::executor {

/// The first layer of the subject's `Offload`, and its toolchain. Each
/// call is a scheduling point, and is counted for the step that makes it.
class CallInterceptor final : public mock::Layer, public Toolchain {
public:
  CallInterceptor(mock::Ledger &ledger, mock::Mock &devices, ExecutorState &state,
                  const model::Script &script, ScenarioChooser &choices,
                  std::span<model::Observation> seen);

  DeviceObject compile(const Source &source, const Target &target) override;
  std::string link(std::span<const std::string> objects, const Target &target) override;

  /// The subject is about to run code that is not its own, which `what` names.
  void checkNoLockHeld(std::string_view what) const;
  /// How many programs and allocations the subject has freed in the context that step `context`
  /// made.
  std::uint64_t frees(Index context) const;
  /// Whether the subject has called the offload layer's free in a `free` step.
  bool freedIn(Index step) const { return freedIn_.contains(step); }
  /// The scenario, and not the subject, has freed one.
  void discountFree(Index context) { ++frees_.at(context).notTheSubjects; }
  /// Whether a call of `step` has failed with `code`, for a reason that the subject did not give.
  bool gaveFailure(Index step, Errc code) const { return failures_.contains({step, code}); }
  /// As the offload layer last listed them.
  std::span<const DeviceHandle> listedDevices() const { return devices_; }
  /// Such as "queue#2".
  std::string labelOf(const void *handle) const { return ledger_.labelOf(handle); }

  std::size_t liveContexts() const { return liveContexts_; }
  /// This is a forked child, which step `step` made. It may make no call.
  void forked(Index step) { forkedAt_ = step; }

private:
  Status around(mock::Call &call, const Next &next) override;
  bool takesLoaderLock(Op op);
  void observe(const mock::Call &call, Status status);
  void observeFailure(const mock::Call &call, Status status);
  void observeRelease(const mock::Call &call);
  void observeStorage(const mock::Call &call, Status status);
  /// Writes to the run log, in the scenario's words, what the call did to programs and contexts.
  void logCall(Index step, const mock::Call &call, Status status);
  std::string ownerOf(std::string_view image);
  template <class Tool> auto useTool(const Tool &tool);

  struct Frees {
    /// Threads that race for a default context may each make one.
    std::vector<std::shared_ptr<const std::uint64_t>> counts;
    std::uint64_t notTheSubjects = 0;
  };

  mock::Ledger &ledger_;
  mock::Mock &mock_;
  ExecutorState &state_;
  const model::Script &script_;
  ScenarioChooser &choices_;
  std::span<model::Observation> seen_;
  std::map<Index, Frees> frees_;
  std::set<Index> freedIn_;
  std::set<std::pair<Index, Errc>> failures_;
  /// The allocations of buffers, each with the step that made it.
  std::map<const void *, Index> storage_;
  std::map<std::uint32_t, const model::Image *> imagesByTag_;
  std::vector<DeviceHandle> devices_;
  std::size_t liveContexts_ = 0;
  std::optional<Index> forkedAt_;
};

} // namespace tenure::executor
