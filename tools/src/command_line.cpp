// Reads the command line, and answers it with help or an error if it names no work.
#include "command_line.h"

#include "options.h"
#include "results.h"
#include "tenure/scenarios/suggestion.h"

#include <CLI/CLI.hpp>

#include <unistd.h>

namespace tenure::tool {
namespace {

/// Leaves out CLI11's names of types and constraints, and puts a default after the description.
class HelpFormatter final : public CLI::Formatter {
public:
  std::string make_usage(const CLI::App *app, std::string name) const override {
    const auto *command = std::ranges::find(commands, app->get_name(), &Command::name);
    return command == commands.end()
               ? "Usage: tenure COMMAND [OPTION...]\n"
               : fmt::format("Usage: {} [OPTION...]{}\n", name, command->operands);
  }
  std::string make_option_name(const CLI::Option *option, bool isPositional) const override {
    const std::string name = Formatter::make_option_name(option, isPositional);
    return name.substr(0, name.find('{'));
  }
  std::string make_option_opts(const CLI::Option *option) const override {
    return option->get_expected_max() == 0 || option->get_positional()
               ? ""
               : " " + option->get_type_name();
  }
  std::string make_option_desc(const CLI::Option *option) const override {
    const std::string usual = option->get_default_str();
    return option->get_description() + (usual.empty() ? "" : " (" + usual + ")");
  }
};

void addCommands(CLI::App &app, Invocation &invocation) {
  constexpr const char *statuses =
      "Exit status: 0 clean, 1 a finding, 2 bad usage or input, 3 inconclusive.";
  Arguments &arguments = invocation.arguments;
  app.formatter(std::make_shared<HelpFormatter>());
  app.set_version_flag("--version", "tenure " TENURE_VERSION);
  app.footer(
      fmt::format("{}\nEach command takes --help. To start: tenure fuzz -- ./my_test", statuses));
  app.require_subcommand(0, 1);
  for (const Command &each : commands) {
    CLI::App &command = *app.add_subcommand(each.name, each.summary)->group("Commands");
    command.callback([&] { invocation.command = each.run; });
    each.addOptions(command, arguments);
    addResultOptions(command, arguments);
    command.footer(
        fmt::format("{}{}\nExample: tenure {} {}", each.notes, statuses, each.name, each.example));
  }
}

/// For the first word that was not understood, if it looks like a slip for a command or a flag.
std::string suggestionFor(const CLI::App &app) {
  const std::vector<std::string> extras = app.remaining(true);
  if (extras.empty())
    return "";
  const CLI::App &command = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
  if (command.get_name() == "fuzz" && !extras.front().starts_with('-'))
    return "a program follows --, as in: tenure fuzz -- " + report::shellWord(extras.front());
  std::vector<std::string> names;
  for (const CLI::App *each : command.get_subcommands({}))
    names.push_back(each->get_name());
  for (const CLI::Option *option : command.get_options())
    for (const std::string &name : option->get_lnames())
      names.push_back("--" + name);
  return scenario::suggestion(extras.front().substr(0, extras.front().find('=')),
                              std::vector<std::string_view>(names.begin(), names.end()));
}

/// The `--` that a program follows, or the end. Before the files of `replay` and `explore`, one
/// only says that they are no options.
auto programMarkIn(const std::vector<std::string> &words) {
  const std::string command = words.size() > 1 ? words[1] : "";
  const auto mark = std::ranges::find(words, "--");
  if (command == "run" || command == "fuzz" || mark == words.end())
    return mark;
  const bool scenarioFollows =
      mark + 1 != words.end() &&
      std::none_of(words.begin(), mark,
                   [](const auto &word) { return word.ends_with(".schedule"); }) &&
      (mark[1].ends_with(".scenario") ||
       (std::filesystem::exists(mark[1]) &&
        (std::filesystem::is_directory(mark[1]) || access(mark[1].c_str(), X_OK) != 0)));
  return (command == "replay" || command == "explore") && !scenarioFollows ? mark : words.end();
}

} // namespace

Invocation readCommandLine(int count, char **words) {
  CLI::App app("Finds lifetime bugs in programs, in their kernels and in GPU runtimes.", "tenure");
  Invocation invocation;
  addCommands(app, invocation);
  // A program's own arguments are kept from CLI11, which would read some of them as lists.
  const std::vector<std::string> &all = invocation.arguments.words = {words, words + count};
  const auto mark = programMarkIn(all);
  try {
    app.parse(static_cast<int>(mark - all.begin()), words);
    const CLI::App &running = *app.get_subcommand("run");
    std::vector<std::string> &program = invocation.arguments.run.command = running.remaining();
    if (!program.empty() && program.front().starts_with('-'))
      throw CLI::ExtrasError({program.front()});
    program.insert(program.end(), program.empty() && mark != all.end() ? mark + 1 : mark,
                   all.end());
    if ((running.parsed() || mark != all.end()) && program.empty())
      throw CLI::RequiredError("PROGRAM");
  } catch (const CLI::ParseError &error) {
    if (app.exit(error) == 0)
      return {};
    printError(std::find(all.begin(), mark, "--json") != mark, error.what(), BadInput);
    if (const std::string hint = suggestionFor(app); !hint.empty())
      std::cerr << "tenure: " << hint << '\n';
    return {.status = BadInput};
  }
  if (invocation.command == nullptr) {
    std::cerr << app.help();
    return {.status = BadInput};
  }
  invocation.name = "tenure " + app.get_subcommands().front()->get_name();
  return invocation;
}

} // namespace tenure::tool
