// What each event means in each state: the next state, or the rule that it breaks.
#include "machine.h"

namespace tenure::model::machine {

// clang-format off
template <> Answers<HandleLife> define() {
  using S = HandleLife::State;
  using E = HandleLife::Event;
  return tabulate<HandleLife,
                  Moves<S::Idle, E::Destroyed, S::Destroyed>,
                  Moves<S::Idle, E::WorkQueued, S::InFlight>,
                  Moves<S::Idle, E::ChildMade, S::Parent>,
                  Moves<S::InFlight, E::WorkFinished, S::Idle>,
                  Moves<S::Parent, E::ChildrenGone, S::Idle>,
                  Breaks<S::InFlight, E::Destroyed, Rule::DestroyInFlight>,
                  Breaks<S::Parent, E::Destroyed, Rule::DestroyOrder>,
                  Breaks<S::Destroyed, E::Used, Rule::UseAfterDestroy>,
                  Breaks<S::Destroyed, E::Destroyed, Rule::DoubleDestroy>,
                  Breaks<S::Idle, E::RunEnded, Rule::Leak>,
                  Breaks<S::InFlight, E::RunEnded, Rule::Leak>,
                  Breaks<S::Parent, E::RunEnded, Rule::Leak>>();
}

template <> Answers<LibraryLife> define() {
  using S = LibraryLife::State;
  using E = LibraryLife::Event;
  return tabulate<LibraryLife,
                  Moves<S::Unloaded, E::Loaded, S::Loaded>,
                  Moves<S::Loaded, E::Unloaded, S::Unloaded>,
                  Breaks<S::Unloaded, E::Listed, Rule::StaleSymbol>,
                  Breaks<S::Loaded, E::NotListed, Rule::LostSymbol>>();
}

template <> Answers<ContextLife> define() {
  using S = ContextLife::State;
  using E = ContextLife::Event;
  return tabulate<ContextLife,
                  Moves<S::Held, E::Dropped, S::Kept>,
                  Moves<S::Kept, E::LastHolderGone, S::Gone>,
                  Breaks<S::Held, E::Waited, Rule::NeedlessWait>,
                  Breaks<S::Kept, E::Waited, Rule::NeedlessWait>,
                  Breaks<S::Held, E::NotListed, Rule::EarlyRelease>,
                  Breaks<S::Kept, E::NotListed, Rule::EarlyRelease>,
                  Breaks<S::Gone, E::Listed, Rule::Leak>>();
}

template <> Answers<QueueLife> define() {
  using S = QueueLife::State;
  using E = QueueLife::Event;
  return tabulate<QueueLife,
                  Moves<S::Sound, E::AssertFails, S::Failing>,
                  Moves<S::Doubtful, E::AssertFails, S::Failing>,
                  Moves<S::Failing, E::WaitReported, S::Doubtful>,
                  Moves<S::Failing, E::WaitInterrupted, S::Doubtful>,
                  Moves<S::Doubtful, E::Drained, S::Sound>,
                  Breaks<S::Sound, E::WaitReported, Rule::SpuriousError>,
                  Breaks<S::Failing, E::WaitSaidNothing, Rule::MissedError>>();
}

template <> Answers<ProgramLife> define() {
  using S = ProgramLife::State;
  using E = ProgramLife::Event;
  return tabulate<ProgramLife,
                  Moves<S::Absent, E::Built, S::Cached>,
                  Moves<S::Absent, E::BuildRejected, S::Rejected>,
                  Moves<S::Absent, E::BuildUnexplained, S::Stuck>,
                  Moves<S::Cached, E::Pressed, S::Evictable>,
                  Moves<S::Evictable, E::Reused, S::Cached>,
                  Moves<S::Evictable, E::BuildTried, S::Absent>,
                  Moves<S::Rejected, E::Disturbed, S::Unsure>,
                  Moves<S::Stuck, E::Disturbed, S::Unsure>,
                  Moves<S::Stuck, E::SomethingFreed, S::Absent>,
                  Moves<S::Unsure, E::BuildTried, S::Absent>,
                  Breaks<S::Cached, E::BuildTried, Rule::RedundantBuild>,
                  Breaks<S::Rejected, E::BuildTried, Rule::RedundantBuild>,
                  Breaks<S::Stuck, E::BuildTried, Rule::RedundantBuild>,
                  Breaks<S::Absent, E::Reused, Rule::DanglingCacheEntry>,
                  Breaks<S::Rejected, E::Reused, Rule::MissedError>,
                  Breaks<S::Stuck, E::Reused, Rule::MissedError>,
                  Breaks<S::Unsure, E::Reused, Rule::MissedError>,
                  Breaks<S::Absent, E::FailureRecalled, Rule::SpuriousError>,
                  Breaks<S::Cached, E::FailureRecalled, Rule::SpuriousError>,
                  Breaks<S::Evictable, E::FailureRecalled, Rule::SpuriousError>>();
}

// clang-format on

} // namespace tenure::model::machine

namespace tenure::model {

template <class Kind> std::optional<Rule> Life<Kind>::on(Event event) {
  static const machine::Answers<Kind> answers = machine::define<Kind>();
  const auto &answer =
      answers.table[static_cast<std::size_t>(state_)][static_cast<std::size_t>(event)];
  state_ = answer.next;
  return answer.broken;
}

template class Life<HandleLife>;
template class Life<LibraryLife>;
template class Life<ContextLife>;
template class Life<QueueLife>;
template class Life<ProgramLife>;

} // namespace tenure::model
