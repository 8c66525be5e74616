#pragma once

#include "tenure/models/observation.h"
#include "tenure/models/rule.h"
#include "tenure/models/situation.h"

namespace tenure::model {

class World;
struct Round;

/// The steps of a block overlapped in more ways than the model will try.
struct TooManyOrders : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Says whether what was seen is what a correct runtime could have done.
///
/// A parallel block is judged by linearizability: some order of its steps, keeping any two that did
/// not overlap in their real order, must explain it. Several orders may, and leave different
/// states; the judge keeps them all until later steps rule them out.
class Judge {
public:
  /// The arguments must outlive this. `seen` has an element for each of the script's actions.
  Judge(const Script &script, std::span<const Observation> seen, std::uint32_t cacheLimit,
        Situations &reached);
  Judge(const Judge &) = delete;
  Judge &operator=(const Judge &) = delete;
  ~Judge();

  /// Judges one step, or all the steps of one parallel block.
  std::optional<Violation> steps(Index begin, Index end);
  std::optional<Violation> census(const Census &census);
  /// From here on the subject may build and release as with its cache off.
  void forgetCache();
  /// How many things a census goes through.
  std::size_t size() const;

private:
  std::optional<Violation> linearize(std::span<const Index> steps, const Round &round);
  std::vector<std::size_t> readyThreads(std::span<const std::vector<Index>> threads,
                                        std::span<const std::size_t> done) const;

  const Script &script_;
  std::span<const Observation> seen_;
  Situations &reached_;
  std::vector<World> worlds_;
};

} // namespace tenure::model
