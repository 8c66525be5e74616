#include "tenure/executor/run_log.h"

#include "tenure/error.h"
#include "tenure/scheduler/transcript.h"

#include <algorithm>

namespace tenure::executor {
namespace {

template <std::size_t Size> void store(std::array<char, Size> &to, std::string_view text) {
  to[text.copy(to.data(), Size - 1)] = '\0';
}

} // namespace

Totals &Totals::operator+=(const Totals &other) {
  cases += other.cases;
  steps += other.steps;
  switches += other.switches;
  handOffs += other.handOffs;
  suppressed += other.suppressed;
  undecided += other.undecided;
  std::ranges::transform(reached, other.reached, reached.begin(), std::plus());
  return *this;
}

void RunLog::reset() {
  totals = {};
  caseNumber = 0;
  finished = false;
  beginCase();
}

void RunLog::beginCase() {
  ending_ = Ending::None;
  noteCount_ = 0;
  choices.clear();
  stacks.clear();
  entryCount_.store(0, std::memory_order_relaxed);
  misfits = 0;
  inModel.store(false, std::memory_order_relaxed);
  enter(0);
}

void RunLog::note(Index step, std::string_view text) {
  Note &note = notes_[noteCount_++ % notes_.size()];
  note.step = step;
  store(note.text, text);
}

RunLogEntry *RunLog::record(const RunLogEntry &entry) {
  const std::size_t index =
      detailed ? entryCount_.fetch_add(1, std::memory_order_relaxed) : SIZE_MAX;
  return index < entries_.size() ? &(entries_[index] = entry) : nullptr;
}

std::vector<RunLogEntry> RunLog::entries() const {
  return {entries_.begin(), entries_.begin() + std::min(entryCount_.load(), entries_.size())};
}

void RunLog::found(const model::Violation &violation) {
  if (ending_ != Ending::None)
    return;
  rule_ = violation.rule;
  blamed_ = static_cast<Index>(violation.step.value_or(step_));
  store(message_, violation.message);
  ending_ = Ending::Found;
}

void RunLog::giveUp(std::string_view why, bool inconclusive) {
  store(message_, why);
  ending_ = inconclusive ? Ending::Inconclusive : Ending::GaveUp;
}

void RunLog::keepingFailure(const std::function<void()> &work) {
  try {
    work();
  } catch (const Inconclusive &cause) {
    giveUp(cause.what(), true);
  } catch (const scheduler::Diverged &cause) {
    giveUp(cause.what(), true);
  } catch (const std::exception &cause) {
    giveUp(cause.what(), false);
  }
}

void RunLog::rethrow() const {
  if (ending_ == Ending::Inconclusive)
    throw Inconclusive(message_.data());
  if (ending_ == Ending::GaveUp)
    throw Error(Errc::Unavailable, message_.data());
}

Failure RunLog::finding(Scenario scenario) const {
  for (Line &line : scenario.lines)
    line.choices.clear();
  for (const scheduler::Choice &choice : choices.items())
    scenario.lines.at(choice.scope).choices.push_back(withLineOf(choice));
  Failure finding{rule_, message_.data(), std::move(scenario), blamed_, {}, {}, entries()};
  for (std::size_t i = noteCount_ - std::min(noteCount_, notes_.size()); i < noteCount_; ++i)
    finding.notes.emplace_back(notes_[i % notes_.size()].step,
                               notes_[i % notes_.size()].text.data());
  for (scheduler::StackLog::Stack &stack : stacks.stacks())
    finding.stacks.emplace_back(stack.role == scheduler::StackLog::Role::Choice
                                    ? std::optional(choices.items()[stack.index].scope)
                                    : std::nullopt,
                                std::move(stack));
  return finding;
}

} // namespace tenure::executor
