#pragma once

#include <utility>

namespace tenure {

/// The bridge between the public handles and the core objects behind them.
struct Access {
  template <class Public> static const auto &state(const Public &handle) { return handle.state_; }

  template <class Public, class State> static Public wrap(State &&state) {
    return Public(std::forward<State>(state));
  }
};

} // namespace tenure
