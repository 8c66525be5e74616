#include "ci.h"
#include "commands.h"
#include "tenure/scenarios/suggestion.h"

#include <CLI/CLI.hpp>

#include <charconv>
#include <sched.h>

namespace tenure::tool {
namespace {

unsigned usableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? static_cast<unsigned>(CPU_COUNT(&cores))
                                                         : 1;
}

/// CLI11's own conversion takes "-1" for a huge number, and "010" for 8.
CLI::Validator whole(std::uint64_t least, std::uint64_t most) {
  const auto check = [=](std::string &text) -> std::string {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || *end != '\0' || value < least || value > most)
      return "expected a whole number from " + std::to_string(least) +
             (most == UINT64_MAX ? "" : " to the limit of " + std::to_string(most)) + ", not '" +
             text + "'";
    text = std::to_string(value);
    return "";
  };
  return {check, ""};
}

void addTime(CLI::App &command, Arguments &arguments, const std::string &help) {
  const auto check = [](const std::string &text) -> std::string {
    double seconds = 0;
    return CLI::detail::lexical_cast(text, seconds) && seconds > 0
               ? ""
               : "expected a number of seconds above 0, not '" + text + "'";
  };
  command.add_option("--time", arguments.time, help)->check(check)->type_name("SECONDS");
}

void addOneFile(CLI::App &command, Arguments &arguments, const char *name, const char *help) {
  command.add_option(name, arguments.files, help)->required()->expected(1)->allow_extra_args(false);
}

void addOffload(CLI::App &command, Arguments &arguments) {
  command.add_option("--offload", arguments.offload, "The offload layer")
      ->check(CLI::IsMember({"mock", "liboffload"}))
      ->capture_default_str();
}

void addOut(CLI::App &command, Arguments &arguments) {
  command.add_option("--out", arguments.out, "Where to save findings")
      ->type_name("DIR")
      ->capture_default_str();
}

void addShard(CLI::App &command, Arguments &arguments) {
  const auto take = [&arguments](const std::string &text) {
    const std::size_t slash = text.find('/');
    std::string index = text.substr(0, slash);
    std::string count = slash == std::string::npos ? "" : text.substr(slash + 1);
    if (!whole(1, properties::Shard::limit)(count).empty() ||
        !whole(1, std::stoull(count))(index).empty())
      throw CLI::ValidationError(
          "--shard",
          "expected I/N, with I from 1 to N and N up to the limit of 100000, not '" + text + "'");
    arguments.shard = {std::stoull(index), std::stoull(count)};
  };
  command
      .add_option_function<std::string>("--shard", take,
                                        "Run only part I, from 1, of N parts of the seed's cases")
      ->type_name("I/N");
}

void addReport(CLI::App &command, Arguments &arguments) {
  command
      .add_option("--report", arguments.report,
                  "Also write a page that shows threads, lives and findings")
      ->type_name("FILE.html");
}

void addRunOptions(CLI::App &command, Arguments &arguments) {
  addReport(command, arguments);
  addOffload(command, arguments);
  command.add_flag("--real-libraries", arguments.realLibraries,
                   "Compile each library, and load it with dlopen");
  command
      .add_option("--subject", arguments.subject,
                  "Your own runtime (docs/subjects.md), or a mutant of tenure's")
      ->type_name("LIB");
  addOut(command, arguments);
}

void addFreeThreads(CLI::App &command, Arguments &arguments) {
  command.add_flag("--free-threads", arguments.freeThreads,
                   "Run a block's threads at the same time, and not under the scheduler");
}

void addFuzzOptions(CLI::App &command, Arguments &arguments) {
  command.add_option("--seed", arguments.seed, "Picks the cases; random if not given")
      ->transform(whole(0, UINT64_MAX));
  addTime(command, arguments, "Stop after this long");
  command
      .add_option("--cases", arguments.cases, "Stop after this many cases, of all shards together")
      ->transform(whole(1, UINT64_MAX));
  command.add_option("--threads", arguments.threads, "The most threads in a parallel block")
      ->transform(whole(1, scenario::limits::threads))
      ->capture_default_str();
  command.add_flag("--faults", arguments.faults,
                   "Fail offload calls and allocations, and lose devices");
  command.add_flag("--keep-going", arguments.keepGoing,
                   "Go on after a finding, and save one example of each kind");
  addShard(command, arguments);
  const CLI::Option *jobs =
      command.add_option("--jobs", arguments.jobs, "How many processes run cases (on a GPU, 1)")
          ->transform(whole(1, 1024))
          ->capture_default_str();
  command.parse_complete_callback([&arguments, jobs] {
    if (arguments.offload != "mock" && jobs->empty())
      arguments.jobs = 1; // Each takes a driver's share of the GPU's memory.
  });
  addFreeThreads(command, arguments);
  addRunOptions(command, arguments);
  command.footer(
      "With none of --time, --cases and --real-libraries, it searches for 20 seconds with "
      "light libraries and for 10 with real ones.\nIt first replays the scenarios in --out, and "
      "goes on from where the same command was stopped.");
}

void addExploreOptions(CLI::App &command, Arguments &arguments) {
  addOneFile(command, arguments, "FILE", "A scenario");
  command
      .add_option("--bound", arguments.exploration.bound,
                  "The most preemptions, faults and other unusual choices in one run")
      ->transform(whole(0, 64))
      ->capture_default_str();
  command.add_flag("--faults,!--no-faults", arguments.exploration.faults,
                   "Fail each call and allocation in turn (the default)");
  addTime(command, arguments, "Give up after this long (120)");
  addRunOptions(command, arguments);
}

void addVerdictOptions(CLI::App &command, Arguments &arguments) {
  command
      .add_option("--suppress", arguments.suppressions,
                  "Pass over a rule's findings, or those with TEXT in a message or a stack")
      ->type_name("RULE[:TEXT]")
      ->allow_extra_args(false);
  addReport(command, arguments);
  command
      .add_option("--perfetto", arguments.perfetto, "Also write the calls and lives for Perfetto")
      ->type_name("FILE.json");
}

void addProgramOptions(CLI::App &command, Arguments &arguments) {
  checker::Run &run = arguments.run;
  addOffload(command, arguments);
  command
      .add_option("--api", run.api, "The version of liboffload; by default, what the program needs")
      ->check(CLI::IsMember({"22", "trunk"}));
  command.add_option("--trace", run.trace, "Keep the calls, for 'tenure check'")->type_name("FILE");
  command.add_flag("--reuse-addresses", run.reuse,
                   "Give each new object the handle of the last one destroyed");
  CLI::Option *fail = command.add_option("--fail", run.fail, "Fail the Nth call")
                          ->type_name("N")
                          ->transform(whole(1, UINT64_MAX));
  command.add_flag("--sweep", run.sweep, "Run once for each call, and fail that one")
      ->excludes(fail);
  addVerdictOptions(command, arguments);
  command.prefix_command();
  command.footer("After the options comes: -- PROGRAM [ARG...]\nWithout a finding, the exit status "
                 "is the program's.");
}

/// For the first word that was not understood, if it looks like a slip for a command or a flag.
std::string suggestionFor(const CLI::App &app) {
  const std::vector<std::string> extras = app.remaining(true);
  if (extras.empty())
    return "";
  const CLI::App &command = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
  std::vector<std::string> names;
  for (const CLI::App *each : command.get_subcommands({}))
    names.push_back(each->get_name());
  for (const CLI::Option *option : command.get_options())
    for (const std::string &name : option->get_lnames())
      names.push_back("--" + name);
  return scenario::suggestion(extras.front().substr(0, extras.front().find('=')),
                              std::vector<std::string_view>(names.begin(), names.end()));
}

/// Runs `command`, and tells what it throws to the user and to CI.
int attempt(Exit (*command)(const Arguments &), const Arguments &arguments) {
  const auto stopped = [](Exit status, const char *heading, const std::exception &cause) {
    std::fprintf(stderr, "%s%s\n", heading, cause.what());
    ciReport().addError("run", cause.what(), status == Inconclusive);
    return status;
  };
  try {
    const Exit status = command(arguments);
    if ((std::fflush(stdout) != 0 || std::ferror(stdout) != 0) && status == Clean)
      throw std::system_error(errno, std::generic_category(), "cannot write the result");
    return status;
  } catch (const executor::Inconclusive &cause) {
    return stopped(Inconclusive, "tenure: inconclusive: ", cause);
  } catch (const model::Mistake &mistake) {
    return stopped(BadInput, "", mistake);
  } catch (const std::exception &error) {
    return stopped(BadInput, "tenure: ", error);
  }
}

int run(int argc, char **argv) {
  CLI::App app("Hunts lifetime bugs in a GPU offload runtime.", "tenure");
  app.set_version_flag("--version", "tenure " TENURE_VERSION);
  app.footer("Exit status: 0 clean, 1 a finding, 2 bad usage or input, 3 inconclusive.");
  app.require_subcommand(0, 1);
  Arguments arguments;
  arguments.jobs = usableCores();
  Exit (*chosen)(const Arguments &) = nullptr;
  const auto add = [&](const char *name, const char *help, decltype(chosen) command) -> CLI::App & {
    CLI::App &sub =
        *app.add_subcommand(name, help)->callback([&chosen, command] { chosen = command; });
    sub.add_flag("--json", arguments.json, "Print the result as JSON");
    sub.add_option("--junit", arguments.junit, "Also write the result as JUnit XML")
        ->type_name("FILE");
    sub.add_flag("--github", arguments.github,
                 "Also give GitHub Actions annotations and a job summary");
    return sub;
  };
  addFuzzOptions(
      add("fuzz", "Search for an order of events under which the runtime is wrong", fuzz),
      arguments);
  CLI::App &replaying = add("replay", "Run scenarios exactly as written", replay);
  replaying.add_option("FILE", arguments.files, "Scenarios, or folders of them")->required();
  addFreeThreads(replaying, arguments);
  addRunOptions(replaying, arguments);
  addExploreOptions(add("explore",
                        "Run one scenario under every schedule, fault and reuse within a bound",
                        explore),
                    arguments);
  CLI::App &running = add("run", "Run a liboffload or SYCL program under the checker", runProgram);
  addProgramOptions(running, arguments);
  CLI::App &checking =
      add("check", "Judge a trace of 'tenure run' or of OFFLOAD_TRACE=1", checkTrace);
  addOneFile(checking, arguments, "TRACE", "The file, or - for standard input");
  addVerdictOptions(checking, arguments);
  CLI::App &merging = add("merge", "Join the results of a search's shards", merge);
  merging.add_option("DIR", arguments.files, "Folders with the shards' results in or below them")
      ->required();
  addOut(merging, arguments);
  addOneFile(add("inspect", "List the images, targets and symbols in a file", inspect), arguments,
             "BINARY", "A fat binary, object, archive, library or program");
  addOffload(add("devices", "List the devices", devices), arguments);
  add("rules", "List the rules", rules);
  // A program's own arguments are kept from CLI11, which would read some of them as lists.
  const std::vector<std::string> words(argv, argv + argc);
  const auto mark = argc > 1 && words[1] == "run" ? std::ranges::find(words, "--") : words.end();
  try {
    app.parse(static_cast<int>(mark - words.begin()), argv);
    std::vector<std::string> &command = arguments.run.command = running.remaining();
    if (!command.empty() && command.front().starts_with('-'))
      throw CLI::ExtrasError({command.front()});
    command.insert(command.end(), command.empty() && mark != words.end() ? mark + 1 : mark,
                   words.end());
    if (running.parsed() && command.empty())
      throw CLI::RequiredError("PROGRAM");
  } catch (const CLI::ParseError &error) {
    if (app.exit(error) == 0)
      return Clean;
    if (const std::string hint = suggestionFor(app); !hint.empty())
      std::cerr << "tenure: " << hint << '\n';
    return BadInput;
  }
  if (chosen == nullptr) {
    std::cerr << app.help();
    return BadInput;
  }
  const int status = attempt(chosen, arguments);
  publish(arguments, "tenure " + app.get_subcommands().front()->get_name(), status);
  return status;
}

} // namespace
} // namespace tenure::tool

int main(int argc, char **argv) {
  try {
    return tenure::tool::run(argc, argv);
  } catch (const std::exception &error) {
    std::fprintf(stderr, "tenure: %s\n", error.what());
    return tenure::tool::BadInput;
  }
}
