#include "ci.h"
#include "commands.h"
#include "tenure/report/json.h"
#include "tenure/scenarios/suggestion.h"

#include <CLI/CLI.hpp>

#include <charconv>
#include <sched.h>
#include <unistd.h>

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

void addSeconds(CLI::App &command, const char *name, std::optional<double> &value,
                const char *help) {
  const auto check = [](const std::string &text) -> std::string {
    double seconds = 0;
    return CLI::detail::lexical_cast(text, seconds) && seconds > 0
               ? ""
               : "expected a number of seconds above 0, not '" + text + "'";
  };
  command.add_option(name, value, help)->check(check)->type_name("SECONDS");
}

CLI::Option *addOneFile(CLI::App &command, Arguments &arguments, const char *name,
                        const char *help) {
  return command.add_option(name, arguments.files, help)
      ->required()
      ->expected(1)
      ->allow_extra_args(false);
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

void addSuppress(CLI::App &command, Arguments &arguments) {
  command
      .add_option("--suppress", arguments.suppressions,
                  "Pass over a rule's findings, or those with TEXT in a message or a stack")
      ->type_name("RULE[:TEXT]")
      ->allow_extra_args(false);
}

CLI::Option *addApi(CLI::App &command, Arguments &arguments) {
  return command
      .add_option("--api", arguments.run.api,
                  "The version of liboffload; by default, what the program needs")
      ->check(CLI::IsMember({"22", "23", "trunk"}));
}

void addSearchedProgramOptions(CLI::App &command, Arguments &arguments) {
  const std::string group = "For a program, which follows the options as -- PROGRAM [ARG...]";
  command.add_option("--status", arguments.status, "An exit status that is as normal as 0")
      ->type_name("N")
      ->transform(whole(0, 255))
      ->group(group);
  command
      .add_option("--short-waits", arguments.shortWaits,
                  "Sleeps and timeouts up to this may end while another thread could run (100)")
      ->type_name("MILLISECONDS")
      ->transform(whole(0, 86'400'000))
      ->group(group);
  addSeconds(command, "--timeout", arguments.timeout, "A run that takes longer is a hang (20)");
  command.get_option("--timeout")->group(group);
  addApi(command, arguments)->group(group);
}

void addRunOptions(CLI::App &command, Arguments &arguments) {
  addSuppress(command, arguments);
  addSearchedProgramOptions(command, arguments);
  addReport(command, arguments);
  addOffload(command, arguments);
  command.add_flag("--real-libraries", arguments.realLibraries,
                   "Compile each library, and load it with dlopen");
  command
      .add_option("--subject", arguments.subject,
                  "Your own runtime (docs/subjects.md), a mutant of tenure's, or sycl")
      ->type_name("LIB");
  CLI::Option *sycl = command
                          .add_option("--sycl", arguments.sycl,
                                      "Run scenarios on the runtime behind this SYCL compiler")
                          ->type_name("'COMPILER FLAGS'")
                          ->check([](const std::string &words) {
                            return words.empty() ? "expected a compiler" : "";
                          });
  command.add_option("--claim", arguments.claims, "What that runtime promises beyond SYCL's rules")
      ->check(CLI::IsMember({"shared-names", "work-in-flight"}))
      ->allow_extra_args(false)
      ->needs(sycl);
  addOut(command, arguments);
}

void addFreeThreads(CLI::App &command, Arguments &arguments) {
  command.add_flag("--free-threads", arguments.freeThreads,
                   "Run a block's threads at the same time, and not under the scheduler");
}

void addJobs(CLI::App &command, Arguments &arguments) {
  const CLI::Option *jobs =
      command.add_option("--jobs", arguments.jobs, "How many processes run cases (on a GPU, 1)")
          ->transform(whole(1, 1024))
          ->capture_default_str();
  command.parse_complete_callback([&arguments, jobs] {
    if (arguments.offload != "mock" && jobs->empty())
      arguments.jobs = 1; // Each takes a driver's share of the GPU's memory.
  });
}

void addFuzzOptions(CLI::App &command, Arguments &arguments) {
  command.add_option("--seed", arguments.seed, "Picks the cases; random if not given")
      ->transform(whole(0, UINT64_MAX));
  addSeconds(command, "--time", arguments.time, "Stop after this long");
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
  command.add_flag("--verbose", arguments.verbose,
                   "Also say how many cases reached each rare situation");
  addShard(command, arguments);
  addJobs(command, arguments);
  addFreeThreads(command, arguments);
  addRunOptions(command, arguments);
  command.footer("With none of --time, --cases and --real-libraries, it searches for 30 seconds; "
                 "scenarios run for 20 with "
                 "light libraries and for 10 with real ones.\nWith no option that picks the cases, "
                 "it takes --threads 3 --faults."
                 "\nIt first replays the findings in --out, and goes on from where the same "
                 "command was stopped.");
}

void addExploreOptions(CLI::App &command, Arguments &arguments) {
  addOneFile(command, arguments, "FILE", "A scenario, unless a program is given")->required(false);
  command
      .add_option("--bound", arguments.exploration.bound,
                  "The most preemptions, faults and other unusual choices in one run")
      ->transform(whole(0, 64))
      ->capture_default_str();
  command.add_flag("--faults,!--no-faults", arguments.exploration.faults,
                   "Fail each call and allocation in turn (the default)");
  addSeconds(command, "--time", arguments.time, "Give up after this long (120)");
  addJobs(command, arguments);
  addRunOptions(command, arguments);
}

void addVerdictOptions(CLI::App &command, Arguments &arguments) {
  addSuppress(command, arguments);
  addReport(command, arguments);
  command
      .add_option("--perfetto", arguments.perfetto, "Also write the calls and lives for Perfetto")
      ->type_name("FILE.json");
}

void addProgramOptions(CLI::App &command, Arguments &arguments) {
  checker::Run &run = arguments.run;
  addOffload(command, arguments);
  addApi(command, arguments);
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

/// With --json, a command that has no result prints this in its place.
void printError(bool json, const char *message, Exit status) {
  if (json && !report::hasPrinted())
    report::print({{"error", message}, {"inconclusive", status == Inconclusive}});
}

/// Runs `command`, and tells what it throws to the user and to CI.
int attempt(Exit (*command)(const Arguments &), const Arguments &arguments) {
  const auto stopped = [&](Exit status, const char *heading, const std::exception &cause) {
    std::fprintf(stderr, "%s%s\n", heading, cause.what());
    printError(arguments.json, cause.what(), status);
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
  } catch (const scheduler::Diverged &cause) {
    return stopped(Inconclusive, "tenure: inconclusive: ", cause);
  } catch (const model::InvalidStep &mistake) {
    return stopped(BadInput, "", mistake);
  } catch (const std::exception &error) {
    if (std::ferror(stdout) != 0) // A long result fails while it is printed.
      return stopped(BadInput, "tenure: cannot write the result: ", error);
    return stopped(BadInput, "tenure: ", error);
  }
}

/// It throws for a command that has none.
void addExamples(CLI::App &app) {
  const std::map<std::string, std::string> examples{
      {"fuzz", "--time 10 -- ./my_test"},
      {"replay", "findings/deadlock-1f2e.schedule -- ./my_test"},
      {"explore", "--bound 2 -- ./my_test"},
      {"run", "--report run.html -- ./my_test"},
      {"check", "--report run.html run.trace"},
      {"merge", "shards --out findings"},
      {"inspect", "./my_test"},
      {"devices", "--offload liboffload"},
      {"rules", "--json"}};
  for (CLI::App *command : app.get_subcommands({})) {
    const std::string &name = command->get_name();
    command->footer(command->get_footer() + "\nExample: tenure " + (name + " ") +
                    examples.at(name));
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
  addFuzzOptions(add("fuzz",
                     "Search for an order of events under which a runtime or a program is wrong",
                     fuzz),
                 arguments);
  CLI::App &replaying =
      add("replay", "Run scenarios, or a program's schedules, exactly as written", replay);
  replaying.add_option("FILE", arguments.files, "Scenarios or schedules, or folders of them")
      ->required();
  replaying.add_flag("--gdb", arguments.gdb, "Replay one file in gdb, and stop at the finding");
  replaying.add_flag("--in-gdb", arguments.inGdb)->group("");
  addFreeThreads(replaying, arguments);
  addRunOptions(replaying, arguments);
  addExploreOptions(
      add("explore",
          "Run one scenario or a program under every schedule, fault and reuse within a bound",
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
  addExamples(app);
  // A program's own arguments are kept from CLI11, which would read some of them as lists.
  const std::vector<std::string> &words = arguments.words = {argv, argv + argc};
  const auto mark = programMarkIn(words);
  try {
    app.parse(static_cast<int>(mark - words.begin()), argv);
    std::vector<std::string> &command = arguments.run.command = running.remaining();
    if (!command.empty() && command.front().starts_with('-'))
      throw CLI::ExtrasError({command.front()});
    command.insert(command.end(), command.empty() && mark != words.end() ? mark + 1 : mark,
                   words.end());
    if ((running.parsed() || mark != words.end()) && command.empty())
      throw CLI::RequiredError("PROGRAM");
  } catch (const CLI::ParseError &error) {
    if (app.exit(error) == 0)
      return Clean;
    printError(std::find(words.begin(), mark, "--json") != mark, error.what(), BadInput);
    if (const std::string hint = suggestionFor(app); !hint.empty())
      std::cerr << "tenure: " << hint << '\n';
    return BadInput;
  }
  if (chosen == nullptr) {
    std::cerr << app.help();
    return BadInput;
  }
  checkJunit(arguments);
  TemporaryFolder::removeAllOnInterrupt();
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
