#include "tenure/models/buffers.h"

#include "tenure/models/violate.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace tenure::model {

void Buffers::checkBatch(Index begin, Index end) {
  for (Index step = begin; step < end; ++step)
    if (action(step).step.is(StepInfo::OfGraph) && seen_[step].outcome != Outcome::Skipped)
      add(step);
    else if (action(step).step.verb == Verb::Drop)
      dropped_.insert(action(step).uses.front());
  std::erase_if(unread_, [&](Index step) {
    if (!seen_[step].buffer.found.empty())
      checkRead(step);
    return !seen_[step].buffer.found.empty();
  });
  for (const auto &[made, buffer] : buffers_)
    advance(made);
  if (end == script_.actions.size())
    checkErrorsOwed();
}

void Buffers::add(Index step) {
  const Step &written = action(step).step;
  const bool done = seen_[step].outcome == Outcome::Done;
  checkOutcome(step);
  if (written.verb == Verb::Buffer && done)
    buffers_[step];
  if (!written.is(StepInfo::UsesBuffer))
    return;
  for (const BufferUse &use : uses_[step] = bufferUsesOf(script_, step)) {
    Buffer &buffer = buffers_.at(use.buffer);
    buffer.tried.push_back(step);
    if (done)
      buffer.uses.push_back(step);
    if (use.writes)
      on(use.buffer, done ? BufferLife::Event::Written : BufferLife::Event::WriteRefused, "");
  }
  if (done && written.is(StepInfo::ReadsValue))
    unread_.push_back(step);
}

/// `Commands` says when a step that has an accessor may fail.
void Buffers::checkOutcome(Index step) const {
  const Observation &seen = seen_[step];
  const std::string_view why = whyInvalid(script_, step);
  if (seen.outcome == Outcome::Done && !why.empty())
    blameStep(step, Rule::MissedError, "the step worked, though {}", why);
  if (seen.outcome != Outcome::Done && why.empty() && action(step).made == ObjectKind::Buffer &&
      seen.cause != Cause::Fault)
    blameStep(step, Rule::SpuriousError, "the step should work, but failed: {}", seen.error);
}

Buffers::Candidates Buffers::candidatesAt(Place place, Failures failures) const {
  Candidates found;
  std::set<Place> visited;
  for (std::vector<Place> sources{place}; !sources.empty();) {
    const Place next = sources.back();
    sources.pop_back();
    if (visited.insert(next).second)
      addCandidates(next, failures, found, sources);
  }
  return found;
}

/// What a `move` wrote is whatever it found, so for that this adds a place to `sources`.
void Buffers::addCandidates(Place place, Failures failures, Candidates &found,
                            std::vector<Place> &sources) const {
  struct Setter {
    Index step;
    std::optional<std::uint32_t> value;
    bool sure;
  };
  std::vector<Setter> setters;
  // The latest to begin of the steps that surely set the cell before the reader began.
  Index latest = none;
  for (const Index step : buffers_.at(place.buffer).uses | std::views::reverse) {
    if (latest != none && (action(step).block == 0 || action(step).block != action(latest).block))
      break;
    if (step == place.reader || (place.reader != none && precedes(place.reader, step)))
      continue;
    const BufferUse &use = uses_.at(step).back();
    const Cells written{use.cells.first, uses_.at(step).front().cells.count};
    const Step &line = action(step).step;
    if (use.buffer == place.buffer && use.writes && written.has(place.cell))
      setters.push_back({step, line.verb != Verb::Move ? std::optional(line.number) : std::nullopt,
                         failures == Failures::None || !commands_.mayHaveFailed(step)});
    else if (const auto read = found_.find({place.buffer, place.cell, step}); read != found_.end())
      setters.push_back({step, read->second, true});
    else
      continue;
    if (setters.back().sure && precedes(step, place.reader) &&
        (latest == none || seen_[step].began > seen_[latest].began))
      latest = step;
  }
  for (const auto &[step, value, sure] : setters) {
    if (latest != none && precedes(step, latest))
      continue;
    if (!sure)
      found.skipped.push_back(step);
    const std::vector<BufferUse> &uses = uses_.at(step);
    if (value)
      found.values.insert(*value);
    else
      sources.push_back({uses.front().buffer,
                         place.cell - uses.back().cells.first + uses.front().cells.first, step});
  }
  if (const Step &made = action(place.buffer).step; latest == none) {
    found.unset = found.unset || made.backing == Backing::Nothing;
    found.values.insert(initialValue(made, place.cell));
  }
}

/// Returns whether the cell had a value.
bool Buffers::checkValue(Place place, std::uint32_t value) {
  const Index ender = seen_[place.buffer].buffer.endedIn;
  const Index blamed = place.reader != none ? place.reader : ender != none ? ender : place.buffer;
  const Candidates usual = candidatesAt(place, Failures::None);
  Candidates all = candidatesAt(place, Failures::Possible);
  if (!all.has(value))
    blameStep(blamed, Rule::WrongMemory,
              "{} {} in cell {} of buffer {}, but the commands before it leave {}",
              place.reader != none ? "the accessor found" : "the write-back left",
              value == tornCell ? "several values" : std::to_string(value), place.cell + 1,
              action(place.buffer).step.made, fmt::join(all.values, " or "));
  if (!usual.has(value) && !all.skipped.empty())
    owed_.emplace_back(blamed, std::move(all.skipped));
  return !all.unset;
}

void Buffers::checkRead(Index step) {
  const BufferUse &use = uses_.at(step).front();
  std::size_t cell = use.cells.first;
  for (const std::uint32_t value : seen_[step].buffer.found)
    if (const Place place{use.buffer, cell++, step}; checkValue(place, value))
      found_[place] = value;
}

void Buffers::on(Index buffer, BufferLife::Event event, std::string_view what) {
  if (const std::optional<Rule> broken = buffers_.at(buffer).life.on(event))
    blameStep(buffer, *broken, "buffer {} {}", action(buffer).step.made, what);
}

/// Gives the buffer's machine what has happened since the last batch.
void Buffers::advance(Index made) {
  using enum BufferLife::Event;
  Buffer &buffer = buffers_.at(made);
  const BufferRecord &record = seen_[made].buffer;
  const Step &step = action(made).step;
  if (record.constantChanged)
    blameStep(made, Rule::WrongMemory, "buffer {} has written to the constant memory under it",
              step.made);
  if (record.ended != 0 && !std::exchange(buffer.ended, true)) {
    const bool hasDestination = step.flag || step.backing == Backing::Memory;
    on(made, hasDestination ? Ended : EndedWithNoDestination, "");
    if (hasDestination)
      checkWriteBack(made);
  }
  // If the last wait for a copy has failed, nothing can keep that copy from running late.
  if (record.touched && !commands_.troubleAtEnd(made).callFailed)
    on(made, WrittenBack,
       buffer.ended ? "has used the host's memory after its end"
                    : "was written back before its end");
  const auto hasStorage = [&](Index use) {
    return seen_[use].buffer.allocations != 0 &&
           std::ranges::none_of(uses_.at(use),
                                [&](const BufferUse &each) { return mayKeepStorage(each.buffer); });
  };
  if (buffer.ended && std::ranges::any_of(buffer.tried, hasStorage))
    on(made, StorageKept, "has ended, and its commands are over, but its device memory is kept");
}

void Buffers::checkWriteBack(Index buffer) {
  using enum BufferLife::Event;
  const BufferRecord &record = seen_[buffer].buffer;
  const bool due = buffers_.at(buffer).life.is(BufferLife::State::Due);
  if (record.changed)
    on(buffer, WrittenBack, "was written back, though nothing could write it");
  for (std::size_t cell = 0; (due || record.changed) && cell < record.found.size(); ++cell) {
    const Place place{buffer, cell, none};
    if (!commands_.troubleAtEnd(buffer).failed) {
      checkValue(place, record.found[cell]);
    } else if (!candidatesAt(place, Failures::None).has(record.found[cell]) && hasHandler(buffer)) {
      auto &suspects = owed_.emplace_back(buffer, buffers_.at(buffer).tried).second;
      // The write-back may have worked, and a `move` have brought what another buffer had lost.
      if (const Candidates all = candidatesAt(place, Failures::Possible);
          all.has(record.found[cell]))
        suspects.insert(suspects.end(), all.skipped.begin(), all.skipped.end());
    }
  }
  on(buffer, Checked, "");
}

/// Whether the error of a failed write-back must reach a handler: that of the last queue to use the
/// buffer, if the queue still exists.
bool Buffers::hasHandler(Index buffer) const {
  const auto onQueue = [&](Index use) { return action(use).made == ObjectKind::Command; };
  const std::vector<Index> &tried = buffers_.at(buffer).tried;
  return !commands_.troubleAtEnd(buffer).outOfMemory &&
         std::ranges::any_of(buffers_.at(buffer).uses, onQueue) &&
         std::ranges::none_of(tried, [&](Index use) {
           return onQueue(use) && dropped_.contains(action(use).uses.front());
         });
}

/// A queue keeps the memory under its work until that is known to be over. A buffer's end shows
/// that if it waits, unless a race or a failure has tied the memory to later work.
bool Buffers::mayKeepStorage(Index made) const {
  const Buffer &buffer = buffers_.at(made);
  const BufferRecord &record = seen_[made].buffer;
  return record.ended == 0 || (action(made).step.backing == Backing::Nothing && !record.changed) ||
         commands_.troubleAtEnd(made).failed || std::ranges::any_of(buffer.tried, [&](Index use) {
           return action(use).block != 0 || commands_.mayHaveFailed(use);
         });
}

void Buffers::checkErrorsOwed() const {
  for (const auto &[step, commands] : owed_)
    if (std::ranges::none_of(commands, [&](Index each) { return commands_.mayBeReported(each); }))
      blameStep(step, Rule::MissedError,
                "a write to a buffer was lost to a failure, and no handler has been told");
}

} // namespace tenure::model
