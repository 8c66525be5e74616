#include "options.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <charconv>
#include <sched.h>

namespace tenure::tool {
namespace {

constexpr const char *forPrograms = "For a program", *forScenarios = "For scenarios",
                     *forOutput = "Output";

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

CLI::Option *addSeconds(CLI::App &command, const char *name, std::optional<double> &value,
                        const char *help) {
  const auto check = [](const std::string &text) -> std::string {
    double seconds = 0;
    return CLI::detail::lexical_cast(text, seconds) && seconds > 0
               ? ""
               : "expected a number of seconds above 0, not '" + text + "'";
  };
  return command.add_option(name, value, help)->check(check)->type_name("SECONDS");
}

CLI::Option *addOneFile(CLI::App &command, Arguments &arguments, const char *name,
                        const char *help) {
  return command.add_option(name, arguments.files, help)
      ->required()
      ->expected(1)
      ->allow_extra_args(false);
}

template <class Value>
CLI::Option *addNumber(CLI::App &command, const char *name, Value &value, std::uint64_t least,
                       std::uint64_t most, const char *help) {
  return command.add_option(name, value, help)->transform(whole(least, most))->type_name("N");
}

template <class Value>
CLI::Option *addChoice(CLI::App &command, const char *name, Value &value,
                       const std::vector<std::string> &choices, const char *help) {
  return command.add_option(name, value, help)
      ->check(CLI::IsMember(choices).description(""))
      ->type_name(fmt::to_string(fmt::join(choices, "|")));
}

CLI::Option *addOutput(CLI::App &command, const char *name, std::string &path, const char *kind,
                       const char *help) {
  return command.add_option(name, path, help)->type_name(kind)->group(forOutput);
}

CLI::Option *addOffload(CLI::App &command, Arguments &arguments) {
  return addChoice(command, "--offload", arguments.offload, {"mock", "liboffload"},
                   "Use the mock's devices, or real ones")
      ->capture_default_str();
}

CLI::Option *addApi(CLI::App &command, Arguments &arguments) {
  return addChoice(command, "--api", arguments.run.api, {"22", "23", "trunk"},
                   "The version of liboffload (the one that the program needs)");
}

void addOut(CLI::App &command, Arguments &arguments) {
  addOutput(command, "--out", arguments.out, "DIR", "Where to save findings")
      ->capture_default_str();
}

void addReport(CLI::App &command, Arguments &arguments) {
  addOutput(command, "--report", arguments.report, "FILE.html",
            "Also write a page that shows findings, threads and lives");
}

void addSuppress(CLI::App &command, Arguments &arguments) {
  command
      .add_option("--suppress", arguments.suppressions,
                  "Pass over a rule's findings, or those with TEXT in a message or a stack")
      ->type_name("RULE[:TEXT]")
      ->allow_extra_args(false);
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

/// Of the commands that run cases.
void addTargetOptions(CLI::App &command, Arguments &arguments) {
  addSuppress(command, arguments);
  addNumber(command, "--status", arguments.status, 0, 255, "An exit status that is as normal as 0")
      ->group(forPrograms);
  addNumber(command, "--short-waits", arguments.shortWaits, 0, 86'400'000,
            "Sleeps and timeouts up to this may end while another thread could run (100)")
      ->type_name("MILLISECONDS")
      ->group(forPrograms);
  addSeconds(command, "--timeout", arguments.timeout, "A case that takes longer is a hang (20)")
      ->group(forPrograms);
  addApi(command, arguments)->group(forPrograms);

  command
      .add_option("--subject", arguments.subject,
                  "Run them on this build of a runtime; 'sycl' is tenure's, through SYCL")
      ->type_name("LIB")
      ->group(forScenarios);
  CLI::Option *sycl =
      command
          .add_option("--sycl", arguments.sycl, "Run them on the runtime behind this SYCL compiler")
          ->type_name("'COMPILER FLAGS'")
          ->check(
              [](const std::string &words) { return words.empty() ? "expected a compiler" : ""; })
          ->group(forScenarios);
  addChoice(command, "--claim", arguments.claims, {"shared-names", "work-in-flight"},
            "What the runtime of --sycl promises beyond SYCL's rules")
      ->allow_extra_args(false)
      ->needs(sycl)
      ->group(forScenarios);
  addOffload(command, arguments)->group(forScenarios);
  command
      .add_flag("--real-libraries", arguments.realLibraries,
                "Compile each library, and load it with dlopen")
      ->group(forScenarios);
  addOut(command, arguments);
  addReport(command, arguments);
}

void addFreeThreads(CLI::App &command, Arguments &arguments) {
  command
      .add_flag("--free-threads", arguments.freeThreads,
                "Run a block's threads at the same time, and not under the scheduler")
      ->group(forScenarios);
}

/// Of `fuzz` and `explore`.
void addSearchOptions(CLI::App &command, Arguments &arguments) {
  addSeconds(command, "--time", arguments.time, "Stop after this long");
  command.add_flag_function(
      "--faults,!--no-faults", [&arguments](std::int64_t sum) { arguments.faults = sum > 0; },
      "Make offload calls fail; in scenarios also allocations and devices");
  const CLI::Option *jobs =
      addNumber(command, "--jobs", arguments.jobs, 1, 1024,
                "How many processes run cases (one for each core; on a GPU, 1)");
  command.parse_complete_callback([&arguments, jobs] {
    if (jobs->empty()) // On a GPU, each takes a driver's share of its memory.
      arguments.jobs = arguments.offload == "mock" ? usableCores() : 1;
  });
  addTargetOptions(command, arguments);
}

void addFuzzOptions(CLI::App &command, Arguments &arguments) {
  addNumber(command, "--seed", arguments.seed, 0, UINT64_MAX, "Picks the cases (at random)");
  addNumber(command, "--cases", arguments.cases, 1, UINT64_MAX,
            "Stop after this many cases, of all shards together");
  command.add_flag("--keep-going", arguments.keepGoing,
                   "Go on after a finding, and save one example of each kind");
  addShard(command, arguments);
  addSearchOptions(command, arguments);
  addNumber(command, "--threads", arguments.threads, 1, scenario::limits::threads,
            "The most threads in a parallel block")
      ->capture_default_str()
      ->group(forScenarios);
  addFreeThreads(command, arguments);
  command
      .add_flag("--verbose", arguments.verbose,
                "Also say how many cases reached each rare situation")
      ->group(forScenarios);
}

void addReplayOptions(CLI::App &command, Arguments &arguments) {
  command.add_option("FILE", arguments.files, "Scenarios or schedules, or folders of them")
      ->required();
  command.add_flag("--gdb", arguments.gdb, "Replay one file in gdb, and stop at the finding");
  command.add_flag("--in-gdb", arguments.inGdb)->group("");
  addTargetOptions(command, arguments);
  addFreeThreads(command, arguments);
}

void addExploreOptions(CLI::App &command, Arguments &arguments) {
  addOneFile(command, arguments, "FILE", "A scenario, unless a program is given")->required(false);
  addNumber(command, "--bound", arguments.exploration.bound, 0, 64,
            "The most preemptions, faults and other unusual choices in one case")
      ->capture_default_str();
  addSearchOptions(command, arguments);
}

/// Of `run` and `check`.
void addVerdictOptions(CLI::App &command, Arguments &arguments) {
  addSuppress(command, arguments);
  addReport(command, arguments);
  addOutput(command, "--perfetto", arguments.perfetto, "FILE.json",
            "Also write the calls and lives for Perfetto");
}

void addRunOptions(CLI::App &command, Arguments &arguments) {
  checker::Run &run = arguments.run;
  addOffload(command, arguments);
  addApi(command, arguments);
  command.add_flag("--reuse-addresses", run.reuse,
                   "Give each new object the handle of the last one destroyed");
  CLI::Option *fail =
      addNumber(command, "--fail", run.fail, 1, UINT64_MAX, "Make the Nth offload call fail");
  command.add_flag("--sweep", run.sweep, "Run once with --fail for each call")->excludes(fail);
  addOutput(command, "--trace", run.trace, "FILE", "Keep the calls, for 'tenure check'");
  addVerdictOptions(command, arguments);
  command.prefix_command();
}

void addCheckOptions(CLI::App &command, Arguments &arguments) {
  addOneFile(command, arguments, "TRACE", "The file, or - for standard input");
  addVerdictOptions(command, arguments);
}

void addMergeOptions(CLI::App &command, Arguments &arguments) {
  command.add_option("DIR", arguments.files, "Folders with the shards' results in or below them")
      ->required();
  addOut(command, arguments);
}

} // namespace

constexpr std::array<Command, 9> commands{{
    {"fuzz", "Search for an order of events under which a program or a runtime is wrong",
     " [-- PROGRAM [ARG...]]",
     "Without a program, it generates scenarios. It first replays the findings in --out, and goes "
     "on\n"
     "from where the same command was stopped. With neither --time nor --cases it takes 30 "
     "seconds.\n"
     "Faults are off by default; but with no option that picks the cases, it takes --threads 3 "
     "--faults.\n",
     "--time 10 -- ./my_test", fuzz, addFuzzOptions},
    {"replay", "Run scenarios, or a program's schedules, exactly as written",
     " FILE... [-- PROGRAM [ARG...]]", "", "findings/deadlock-1f2e.schedule -- ./my_test", replay,
     addReplayOptions},
    {"explore",
     "Run a program or one scenario under every schedule, fault and reuse within a bound",
     " (FILE | -- PROGRAM [ARG...])",
     "The defaults are --faults and --time 120. Only scenarios without --sycl use several jobs.\n",
     "--bound 2 -- ./my_test", explore, addExploreOptions},
    {"run", "Run a liboffload or SYCL program once under the checker", " -- PROGRAM [ARG...]",
     "Without a finding, the exit status is the program's.\n", "--report run.html -- ./my_test",
     runProgram, addRunOptions},
    {"check", "Judge a trace of 'tenure run' or of OFFLOAD_TRACE=1", " TRACE", "",
     "--report run.html run.trace", checkTrace, addCheckOptions},
    {"merge", "Join the results of a search's shards", " DIR...", "", "shards --out findings",
     merge, addMergeOptions},
    {"inspect", "List the images, targets and symbols in a file", " BINARY", "", "./my_test",
     inspect,
     [](CLI::App &command, Arguments &arguments) {
       addOneFile(command, arguments, "BINARY",
                  "A fat binary, object, archive, library or program");
     }},
    {"devices", "List the devices", "", "", "--offload liboffload", devices,
     [](CLI::App &command, Arguments &arguments) { addOffload(command, arguments); }},
    {"rules", "List the rules", "", "", "--json", rules, [](CLI::App &, Arguments &) {}},
}};

void addResultOptions(CLI::App &command, Arguments &arguments) {
  command.add_flag("--json", arguments.json, "Print the result as JSON")->group(forOutput);
  addOutput(command, "--junit", arguments.junit, "FILE", "Also write the result as JUnit XML");
  command
      .add_flag("--github", arguments.github,
                "Also give GitHub Actions annotations and a job summary")
      ->group(forOutput);
}

} // namespace tenure::tool
