#pragma once

#include "tenure/models/observation.h"
#include "tenure/models/script.h"

#include <functional>
#include <memory>

namespace tenure::model {

/// What an allocation holds once the work queued on it so far is done.
struct Contents {
  std::optional<Words> value;
  /// Its context's count of races when it got the value. Any later race may have changed it.
  std::uint32_t races = 0;
  /// Those whose work has made or moved the value. The loss of any other does not touch it.
  DeviceSet devices;
  bool fromKernel = false;
  bool operator==(const Contents &) const = default;
};

/// What a step has queued, until that is known to have finished.
struct PendingWork {
  Index step;
  /// That of a launch, or of a copy to or from a global.
  Index program = none;
  /// With image 0 unless it is a launch.
  ProbeResult expected;
  /// Its assert fails, and no wait can have reported that yet.
  bool failsUnreported = false;
  /// Of an `await`: a launch or a callback that must have run before it.
  Index awaited = none;
  /// Of a `fetch`.
  Contents fetched;
  bool operator==(const PendingWork &) const = default;
};

/// Pending work, sorted by step. The model copies and compares its states at each step that
/// overlaps another, so copies share what they have not changed.
///
/// It is a treap whose priorities are hashes of the steps, so equal lists have equal shapes.
class WorkList {
public:
  using Predicate = std::function<bool(const PendingWork &)>;

  bool empty() const { return !root_; }
  /// It takes the place of any other work of its step.
  void add(const PendingWork &work) { root_ = with(root_, work); }
  /// Asks once about each, in order.
  void removeIf(const Predicate &removes) { root_ = without(root_, removes); }
  /// The latest work of a step before `step`, or null.
  const PendingWork *before(Index step) const;
  /// It goes through the list as that was at the start.
  void forEach(const std::function<void(const PendingWork &)> &visit) const {
    visitAll(Tree(root_), visit);
  }

  bool operator==(const WorkList &other) const { return equal(root_, other.root_); }

private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;

  static Tree with(const Tree &tree, const PendingWork &work);
  static Tree without(const Tree &tree, const Predicate &removes);
  static Tree joined(const Tree &earlier, const Tree &later);
  static void visitAll(const Tree &tree, const std::function<void(const PendingWork &)> &visit);
  static bool equal(const Tree &one, const Tree &other);

  Tree root_;
};

} // namespace tenure::model
