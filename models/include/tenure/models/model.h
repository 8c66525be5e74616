#pragma once

#include "tenure/models/buffers.h"
#include "tenure/models/observation.h"
#include "tenure/models/rule.h"
#include "tenure/models/situation.h"

namespace tenure::model {

class ModelState;
struct Batch;

/// What a subject promises beyond what every runtime must do. The model holds it to nothing else.
/// The defaults describe tenure's own runtime.
struct Claims {
  /// How many programs it caches for each context. 0 means that its cache is off.
  std::uint32_t cacheLimit = noLimit;
  /// It builds a program when one is first needed, and then caches it. The next two need this.
  bool buildsOnce = true;
  /// A repeated launch checks no image, looks up no symbol and makes no event.
  bool warmLaunches = true;
  /// It destroys a program as soon as nothing holds that.
  bool releasesAtOnce = true;
  /// The three claims above hold after an injected failure too, and a failed build is tried again.
  /// An error names the failure behind it, and a failed wait is not taken for a completion.
  bool recoversFromFaults = true;
  /// It waits for the device only in a step that asks for a wait or ends a context.
  bool waitsOnlyIfNeeded = true;
  /// Once it has seen an event's end, it neither asks the driver about that again nor waits for it.
  bool remembersEnds = true;
  /// It lists its symbols, libraries and contexts, and each context is one of the offload layer's.
  bool listsObjects = true;
  /// A kernel keeps its context alive, as in SYCL.
  bool kernelsHoldContext = false;
  /// Its events are SYCL's. One that is held is recorded when later work arrives, and a wait
  /// succeeds once exit has waited for the work.
  bool syclEvents = false;
  /// Work on an allocation follows all that was queued on it before, on whichever queue.
  bool ordersAccesses = false;
};

/// What the model is given for one case. All of its states share this.
struct ModelInput {
  const Script &script;
  /// One for each of the script's actions, filled in as they run.
  std::span<const Observation> seen;
  Claims claims;
  Situations &reached;
};

/// The steps of a block overlapped in more ways than the model will try.
struct TooManyOrders : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Says whether what was seen is what a correct runtime could have done.
///
/// A parallel block must be linearizable: some order of its steps, keeping any two that did not
/// overlap in their real order, must explain it. Several orders may, and leave different states;
/// the model keeps them all until later steps rule them out.
class Model {
public:
  /// What `input` refers to must outlive this.
  explicit Model(const ModelInput &input);
  Model(const Model &) = delete;
  Model &operator=(const Model &) = delete;
  ~Model();

  /// Checks one step, or all the steps of one parallel block.
  std::optional<Violation> checkSteps(Index begin, Index end);
  std::optional<Violation> checkLiveObjects(const LiveObjects &live);
  /// How many objects `checkLiveObjects` goes through.
  std::size_t size() const;

private:
  void lapseClaims();
  std::optional<Violation> linearize(std::span<const Index> steps, const Batch &batch);
  std::vector<std::size_t> readyThreads(std::span<const std::vector<Index>> threads,
                                        std::span<const std::size_t> done) const;

  ModelInput input_;
  Commands commands_{input_.script, input_.seen};
  Buffers buffers_{input_.script, input_.seen, commands_};
  std::vector<ModelState> states_;
};

} // namespace tenure::model
