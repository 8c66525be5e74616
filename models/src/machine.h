// Runs Boost.MSM machines as plain values.
//
// An MSM machine loses its state when it is moved, and the judge copies and compares whole models.
// So each machine is run once from every state it can reach, with every event, and a `Life` looks
// its transitions up in the resulting table.
#pragma once

#include "tenure/models/life.h"

#include <boost/mpl/vector.hpp>
#include <boost/msm/back/state_machine.hpp>
#include <boost/msm/front/functor_row.hpp>
#include <boost/msm/front/state_machine_def.hpp>

#include <array>
#include <utility>
#include <vector>

namespace tenure::model::machine {

namespace front = boost::msm::front;

template <auto Value> struct In : front::state<> {
  // NOLINTNEXTLINE(readability-identifier-naming): MSM's name.
  template <class Event, class Machine> void on_entry(const Event &, Machine &machine) {
    machine.state = Value;
  }
};

template <auto Value> struct On {};

template <Rule Broken> struct Report {
  template <class Event, class Machine, class From, class To>
  void operator()(const Event &, Machine &machine, From &, To &) const {
    machine.broken = Broken;
  }
};

template <auto From, auto Event, auto To> using Moves = front::Row<In<From>, On<Event>, In<To>>;
template <auto From, auto Event, Rule Broken>
using Breaks = front::Row<In<From>, On<Event>, front::none, Report<Broken>>;

// NOLINTBEGIN(readability-identifier-naming): MSM's names.
template <class Kind, class... Rows>
struct Definition : front::state_machine_def<Definition<Kind, Rows...>> {
  using initial_state = In<Kind::initial>;
  using transition_table = boost::mpl::vector<Rows...>;
  using no_exception_thrown = int; // Or MSM would swallow them.
  using no_message_queue = int;

  template <class Machine, class Event> void no_transition(const Event &, Machine &, int) {}

  typename Kind::State state = Kind::initial;
  std::optional<Rule> broken;
};
// NOLINTEND(readability-identifier-naming)

template <class Kind> struct TransitionTable {
  struct Transition {
    typename Kind::State next;
    std::optional<Rule> broken;
  };
  static constexpr auto states = static_cast<std::size_t>(Kind::State::Count);
  static constexpr auto events = static_cast<std::size_t>(Kind::Event::Count);

  std::array<std::array<Transition, events>, states> rows{};
};

template <class Kind, class... Rows> TransitionTable<Kind> tabulate() {
  using Machine = boost::msm::back::state_machine<Definition<Kind, Rows...>>;
  constexpr auto send = []<std::size_t... Event>(std::index_sequence<Event...>) {
    return std::array{+[](Machine &machine) {
      machine.process_event(On<static_cast<typename Kind::Event>(Event)>());
    }...};
  }(std::make_index_sequence<TransitionTable<Kind>::events>());

  TransitionTable<Kind> table;
  std::array<bool, TransitionTable<Kind>::states> reached{};
  reached[static_cast<std::size_t>(Kind::initial)] = true;
  std::vector<std::vector<std::size_t>> paths(1);
  for (std::size_t next = 0; next < paths.size(); ++next) {
    for (std::size_t event = 0; event < send.size(); ++event) {
      std::vector<std::size_t> path = paths[next];
      Machine machine;
      machine.start();
      for (const std::size_t earlier : path)
        send[earlier](machine);
      auto &transition = table.rows[static_cast<std::size_t>(machine.state)][event];
      send[event](machine);
      transition = {machine.state, machine.broken};
      path.push_back(event);
      if (!std::exchange(reached[static_cast<std::size_t>(machine.state)], true))
        paths.push_back(std::move(path));
    }
  }
  return table;
}

/// Specialised for each kind in lives.cpp.
template <class Kind> TransitionTable<Kind> define();

} // namespace tenure::model::machine
