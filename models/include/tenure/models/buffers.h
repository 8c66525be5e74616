#pragma once

#include "tenure/models/commands.h"

namespace tenure::model {

/// The model of buffers: guarantee 19. `Commands` checks when their commands run, and this checks
/// what they see, the write-back, and the release of the storage.
///
/// A use takes its place in its buffer's order at some moment of its own step, however late it
/// runs. So each cell is a register: a read gives the value of a write that does not follow it, and
/// that no other write or read stands wholly after, and wholly before the read.
class Buffers {
public:
  Buffers(const Script &script, std::span<const Observation> seen, const Commands &commands)
      : script_(script), seen_(seen), commands_(commands) {}

  /// Checks one step, or one block, after `Commands` has. Throws a `Violation`.
  void checkBatch(Index begin, Index end);

private:
  struct Buffer {
    Life<BufferLife> life;
    /// The steps whose accessors were made, in the order of the script; and all that tried to.
    std::vector<Index> uses, tried;
    bool ended = false;
  };
  /// One cell, as a step finds it. `reader` is `none` for the write-back.
  struct Place {
    Index buffer;
    std::size_t cell;
    Index reader;

    auto operator<=>(const Place &) const = default;
  };
  /// What a place may hold.
  struct Candidates {
    std::set<std::uint32_t> values;
    /// It may never have been written, and then has any value.
    bool unset = false;
    /// The writes that were passed over because they may have failed.
    std::vector<Index> skipped;

    bool has(std::uint32_t value) const { return unset || values.contains(value); }
  };
  enum class Failures : std::uint8_t { None, Possible };

  const Action &action(Index step) const { return script_.actions[step]; }
  bool precedes(Index first, Index second) const {
    return second == none || seen_[first].ended < seen_[second].began;
  }

  void add(Index step);
  void checkOutcome(Index step) const;
  Candidates candidatesAt(Place place, Failures failures) const;
  void addCandidates(Place place, Failures failures, Candidates &found,
                     std::vector<Place> &sources) const;
  bool checkValue(Place place, std::uint32_t value);
  void checkRead(Index step);
  void on(Index buffer, BufferLife::Event event, std::string_view what);
  void advance(Index buffer);
  void checkWriteBack(Index buffer);
  bool hasHandler(Index buffer) const;
  bool mayKeepStorage(Index buffer) const;
  void checkErrorsOwed() const;

  const Script &script_;
  std::span<const Observation> seen_;
  const Commands &commands_;
  /// By the step that made them.
  std::map<Index, Buffer> buffers_;
  std::map<Index, std::vector<BufferUse>> uses_;
  std::set<Index> dropped_;
  /// The steps whose values have not arrived.
  std::vector<Index> unread_;
  /// What reads have found in cells that had a value.
  std::map<Place, std::uint32_t> found_;
  /// Each is a step that did not get its value, and the commands of which one must have failed for
  /// that. The handler of that one's queue is owed an error.
  std::vector<std::pair<Index, std::vector<Index>>> owed_;
};

} // namespace tenure::model
