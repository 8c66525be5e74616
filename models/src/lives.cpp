// What each event means in each state: the next state, or the rule that it breaks.
#include "machine.h"

namespace tenure::model::machine {

// clang-format off
template <> TransitionTable<HandleLife> define() {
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

template <> TransitionTable<LibraryLife> define() {
  using S = LibraryLife::State;
  using E = LibraryLife::Event;
  return tabulate<LibraryLife,
                  Moves<S::Unloaded, E::Loaded, S::Loaded>,
                  Moves<S::Loaded, E::Unloaded, S::Unloaded>,
                  Breaks<S::Unloaded, E::Listed, Rule::StaleSymbol>,
                  Breaks<S::Loaded, E::NotListed, Rule::LostSymbol>>();
}

template <> TransitionTable<ContextLife> define() {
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

template <> TransitionTable<QueueLife> define() {
  using S = QueueLife::State;
  using E = QueueLife::Event;
  return tabulate<QueueLife,
                  Moves<S::NoFailure, E::AssertFails, S::Unreported>,
                  Moves<S::MaybeReported, E::AssertFails, S::Unreported>,
                  Moves<S::Unreported, E::WaitReported, S::MaybeReported>,
                  Moves<S::Unreported, E::WaitInterrupted, S::MaybeReported>,
                  Moves<S::MaybeReported, E::Drained, S::NoFailure>,
                  Breaks<S::NoFailure, E::WaitReported, Rule::SpuriousError>,
                  Breaks<S::Unreported, E::WaitSaidNothing, Rule::MissedError>>();
}

template <> TransitionTable<ProgramLife> define() {
  using S = ProgramLife::State;
  using E = ProgramLife::Event;
  return tabulate<ProgramLife,
                  Moves<S::Absent, E::Built, S::Cached>,
                  Moves<S::Absent, E::BuildRejected, S::Rejected>,
                  Moves<S::Absent, E::BuildUnexplained, S::Unexplained>,
                  Moves<S::Cached, E::MayEvict, S::Evictable>,
                  Moves<S::Evictable, E::Reused, S::Cached>,
                  Moves<S::Evictable, E::BuildTried, S::Absent>,
                  Moves<S::Rejected, E::MayForgetFailure, S::MaybeFailed>,
                  Moves<S::Unexplained, E::MayForgetFailure, S::MaybeFailed>,
                  Moves<S::Unexplained, E::SomethingFreed, S::Absent>,
                  Moves<S::MaybeFailed, E::BuildTried, S::Absent>,
                  Breaks<S::Cached, E::BuildTried, Rule::RedundantBuild>,
                  Breaks<S::Rejected, E::BuildTried, Rule::RedundantBuild>,
                  Breaks<S::Unexplained, E::BuildTried, Rule::RedundantBuild>,
                  Breaks<S::Absent, E::Reused, Rule::DanglingCacheEntry>,
                  Breaks<S::Rejected, E::Reused, Rule::MissedError>,
                  Breaks<S::Unexplained, E::Reused, Rule::MissedError>,
                  Breaks<S::MaybeFailed, E::Reused, Rule::MissedError>,
                  Breaks<S::Absent, E::FailureRecalled, Rule::SpuriousError>,
                  Breaks<S::Cached, E::FailureRecalled, Rule::SpuriousError>,
                  Breaks<S::Evictable, E::FailureRecalled, Rule::SpuriousError>>();
}

template <> TransitionTable<CommandLife> define() {
  using S = CommandLife::State;
  using E = CommandLife::Event;
  return tabulate<CommandLife,
                  Moves<S::Blocked, E::Unblocked, S::Ready>,
                  Moves<S::Blocked, E::Excused, S::Excused>,
                  Moves<S::Ready, E::Excused, S::Excused>,
                  Moves<S::Ready, E::Started, S::Running>,
                  Moves<S::Excused, E::Started, S::Running>,
                  Moves<S::Running, E::Ended, S::Over>,
                  Moves<S::Over, E::Released, S::Released>,
                  Breaks<S::Blocked, E::Started, Rule::WrongOrder>,
                  Breaks<S::Running, E::Started, Rule::WrongOrder>,
                  Breaks<S::Over, E::Started, Rule::WrongOrder>,
                  Breaks<S::Blocked, E::Released, Rule::EarlyRelease>,
                  Breaks<S::Ready, E::Released, Rule::EarlyRelease>,
                  Breaks<S::Running, E::Released, Rule::EarlyRelease>,
                  Breaks<S::Blocked, E::Settled, Rule::NeedlessWait>,
                  Breaks<S::Ready, E::Settled, Rule::NeedlessWait>,
                  Breaks<S::Over, E::Settled, Rule::Leak>,
                  Breaks<S::Blocked, E::Exited, Rule::WrongOrder>,
                  Breaks<S::Ready, E::Exited, Rule::WrongOrder>,
                  Breaks<S::Running, E::Exited, Rule::WrongOrder>>();
}

template <> TransitionTable<BufferLife> define() {
  using S = BufferLife::State;
  using E = BufferLife::Event;
  return tabulate<BufferLife,
                  Moves<S::Unwritten, E::Written, S::Written>,
                  Moves<S::Unwritten, E::WriteRefused, S::MaybeWritten>,
                  Moves<S::MaybeWritten, E::Written, S::Written>,
                  Moves<S::Unwritten, E::Ended, S::Over>,
                  Moves<S::MaybeWritten, E::Ended, S::MaybeDue>,
                  Moves<S::Written, E::Ended, S::Due>,
                  Moves<S::Unwritten, E::EndedWithNoDestination, S::Over>,
                  Moves<S::MaybeWritten, E::EndedWithNoDestination, S::Over>,
                  Moves<S::Written, E::EndedWithNoDestination, S::Over>,
                  Moves<S::MaybeDue, E::Checked, S::Over>,
                  Moves<S::Due, E::Checked, S::Over>,
                  Breaks<S::Unwritten, E::WrittenBack, Rule::WrongMemory>,
                  Breaks<S::MaybeWritten, E::WrittenBack, Rule::WrongMemory>,
                  Breaks<S::Written, E::WrittenBack, Rule::WrongMemory>,
                  Breaks<S::Over, E::WrittenBack, Rule::WrongMemory>,
                  Breaks<S::Over, E::StorageKept, Rule::Leak>>();
}

// clang-format on

} // namespace tenure::model::machine

namespace tenure::model {

template <class Kind> std::optional<Rule> Life<Kind>::on(Event event) {
  static const machine::TransitionTable<Kind> table = machine::define<Kind>();
  const auto &transition =
      table.rows[static_cast<std::size_t>(state_)][static_cast<std::size_t>(event)];
  state_ = transition.next;
  return transition.broken;
}

template class Life<HandleLife>;
template class Life<LibraryLife>;
template class Life<ContextLife>;
template class Life<QueueLife>;
template class Life<ProgramLife>;
template class Life<CommandLife>;
template class Life<BufferLife>;

} // namespace tenure::model
