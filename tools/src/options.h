// The commands and their options. One that several take is described once, and means one thing.
#pragma once

#include "commands.h"

#include <array>

namespace CLI {
class App;
}

namespace tenure::tool {

struct Command {
  /// All but the name are for its help.
  const char *name, *summary, *operands, *notes, *example;
  Exit (*run)(const Arguments &);
  void (*addOptions)(CLI::App &, Arguments &);
};

extern const std::array<Command, 9> commands;

/// Those that every command takes.
void addResultOptions(CLI::App &command, Arguments &arguments);

} // namespace tenure::tool
