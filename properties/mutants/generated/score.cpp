// Searches for a seeded sample of the generated mutants, and prints how many were found.
//
// Generated scenarios come first, and then the runtime's test programs, so the table can say what
// the scenarios alone find.
//
// The search is cut into short stretches. Each is run first with no mutant on, which gives its cost
// and the mutants that it reaches, and then with each of those that is still alive. A mutant's time
// is what the whole search had cost by then, so leaving stretches out gives it no advantage.
#include "trials.h"

#include <fmt/core.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/xxhash.h>

#include <csignal>
#include <fstream>
#include <iterator>
#include <map>
#include <sstream>
#include <thread>

namespace tenure::mutant {
namespace {

namespace cl = llvm::cl;

// NOLINTBEGIN(bugprone-throwing-static-initialization): that is how LLVM declares options.
cl::OptionCategory ours("Options");
cl::opt<std::string> built(cl::Positional, cl::Required, cl::desc("FOLDER"), cl::cat(ours));
cl::opt<std::string> claims(cl::Positional, cl::Required, cl::desc("EQUIVALENT"), cl::cat(ours));
cl::opt<std::string> programs("programs", cl::Required, cl::desc("A file that lists test programs"),
                              cl::cat(ours));
cl::opt<double> programShare("programs-share", cl::init(40),
                             cl::desc("The last percent of the time, for test programs (40)"),
                             cl::cat(ours));
cl::opt<unsigned> seed("seed", cl::init(1), cl::desc("Orders the mutants, and picks the cases (1)"),
                       cl::cat(ours));
cl::opt<unsigned> sample("sample", cl::init(200), cl::desc("Take so many mutants (200)"),
                         cl::cat(ours));
cl::opt<unsigned> skip("skip", cl::desc("Pass over so many first, for a fresh sample"),
                       cl::cat(ours));
cl::list<std::string> only("only", cl::desc("Draw from those whose names have such a text"),
                           cl::cat(ours));
cl::opt<double> budget("time", cl::init(30), cl::desc("Processor seconds for each (30)"),
                       cl::cat(ours));
cl::opt<bool> unreached("unreached",
                        cl::desc("List every mutant that is not reached, drawn or not"),
                        cl::cat(ours));
cl::opt<unsigned> jobs("jobs", cl::init(std::thread::hardware_concurrency()),
                       cl::desc("Try so many at once"), cl::cat(ours));
// NOLINTEND(bugprone-throwing-static-initialization)

volatile std::sig_atomic_t interrupted = 0;
/// Neither has the runtime itself had a finding, nor a mutant that is listed as equivalent.
bool sound = true;

struct Program {
  std::vector<std::string> command;
  bool searched;
  double seconds = 0;
  std::uint64_t rounds = 0;
};

struct Search {
  const char *name, *subject;
  properties::Scope scope;
  /// Its percentage of the scenarios' time.
  double share;
  double seconds = 0;
  std::uint64_t cases = 0;
};

struct Mutant {
  unsigned number;
  std::string line, name;
  /// Why no program could tell it from the runtime, if that is known.
  std::string equivalence = {};
  bool reached = false;
  std::optional<double> foundAfter = {};
  bool foundByProgram = false;
};

std::vector<std::string> linesOf(const std::filesystem::path &path) {
  std::ifstream file(path);
  if (!file)
    throw std::runtime_error("cannot read " + path.string());
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);)
    lines.push_back(line);
  return lines;
}

std::vector<Mutant> readMutants() {
  std::vector<Mutant> all;
  for (const std::string &line : linesOf(built + "/src/mutants.list")) {
    const std::size_t tab = line.find('\t');
    all.push_back({static_cast<unsigned>(all.size()), line.substr(0, tab), line.substr(tab + 1)});
  }
  // Each indented reason is for the names above it.
  std::vector<Mutant *> named;
  for (const std::string &line : linesOf(claims.getValue())) {
    if (line.starts_with(' ')) {
      for (Mutant *mutant : std::exchange(named, {}))
        mutant->equivalence = line.substr(line.find_first_not_of(' '));
    } else if (const auto known = std::ranges::find(all, line, &Mutant::name); known != all.end()) {
      named.push_back(&*known);
    } else if (!line.empty() && !line.starts_with('#')) {
      fmt::print(stderr, "{} names a mutant that is gone: {}\n", claims.getValue(), line);
    }
  }
  return all;
}

/// The order is that of the names' hashes, so a change of the runtime changes little of a sample.
std::vector<Mutant *> draw(std::vector<Mutant> &all) {
  std::multimap<std::uint64_t, Mutant *> order;
  for (Mutant &mutant : all)
    if (only.empty() || std::ranges::any_of(only, [&](const std::string &text) {
          return mutant.name.find(text) != std::string::npos;
        }))
      order.emplace(llvm::xxh3_64bits(fmt::format("{} {}", seed.getValue(), mutant.name)), &mutant);
  std::vector<Mutant *> drawn;
  for (std::size_t place = 0; const auto &[hash, mutant] : order)
    if (place++ >= skip && drawn.size() < sample)
      drawn.push_back(mutant);
  if (drawn.empty())
    throw std::runtime_error("the sample is empty");
  std::ranges::sort(drawn);
  return drawn;
}

/// A line that begins with `alone` names a program that is run, but not searched.
std::vector<Program> readPrograms() {
  std::vector<Program> all;
  for (const std::string &line : linesOf(programs.getValue())) {
    const bool searched = !line.starts_with("alone ");
    std::istringstream words(searched ? line : line.substr(line.find(' ')));
    all.push_back({{std::istream_iterator<std::string>(words), {}}, searched});
  }
  return all;
}

/// Tries the mutants with one stretch after another, and counts the time that those have cost.
class Hunt {
public:
  Hunt(std::vector<Mutant> &all, std::span<Mutant *const> drawn) : all_(all), drawn_(drawn) {}

  void withScenarios(std::span<Search> searches, double until);
  /// Returns the number of cases.
  std::uint64_t withPrograms(std::vector<Program> listed);

  double spent = 0;

private:
  bool goesOn(double until) const { return spent < until && interrupted == 0; }
  /// Returns the seconds that the stretch has cost.
  double run(std::string name, const Stretch &stretch);

  std::vector<Mutant> &all_;
  std::span<Mutant *const> drawn_;
};

double Hunt::run(std::string name, const Stretch &stretch) {
  for (const std::string &word : stretch.program)
    name += " " + std::filesystem::path(word).filename().string();
  std::vector<bool> reached(all_.size());
  const Trial plain = tryUnmutated(stretch, reached);
  const double before = std::exchange(spent, spent + plain.seconds);
  if (plain.seconds > 1)
    fmt::print(stderr, "note: one stretch of {} took {:.1f} s\n", name, plain.seconds);
  if (plain.finding.starts_with("stopped: "))
    throw std::runtime_error(name + " " + plain.finding);
  if (!plain.finding.empty()) { // Then a finding would say nothing about a mutant.
    fmt::print("UNCLEAN\t{}, seed {}, from case {}\t{}\n", name, stretch.seed, stretch.first,
               plain.finding);
    sound = false;
    return plain.seconds;
  }
  for (Mutant &mutant : all_)
    mutant.reached = mutant.reached || reached[mutant.number];
  // A tenth of the time, and one run of each test, refute most false claims of equivalence.
  const bool triesEquivalent = before < budget / 10 || stretch.count == 0;
  std::vector<unsigned> tried;
  for (const Mutant *mutant : drawn_)
    if (reached[mutant->number] && !mutant->foundAfter &&
        (mutant->equivalence.empty() || triesEquivalent))
      tried.push_back(mutant->number);
  const auto note = [&](unsigned number, const Trial &trial) {
    if (trial.finding.empty())
      return;
    Mutant &mutant = all_[number];
    mutant.foundAfter = before + trial.seconds;
    mutant.foundByProgram = !stretch.program.empty();
    fmt::print("found\t{:.2f} s\t{} (line {})\t{}: {}\n", *mutant.foundAfter, mutant.name,
               mutant.line, name, trial.finding.substr(0, trial.finding.find(' ')));
  };
  tryMutants(stretch, tried, std::max(1U, jobs.getValue()), note);
  return plain.seconds;
}

void Hunt::withScenarios(std::span<Search> searches, double until) {
  constexpr std::uint64_t count = 25;
  while (goesOn(until)) {
    Search &search = *std::ranges::min_element(
        searches, {}, [](const Search &each) { return each.seconds / each.share; });
    const std::uint64_t own =
        (seed * searches.size()) + static_cast<std::size_t>(&search - searches.data());
    search.seconds += run(search.name, {built + "/" + search.subject,
                                        {},
                                        search.scope,
                                        own,
                                        std::exchange(search.cases, search.cases + count),
                                        count});
  }
}

std::uint64_t Hunt::withPrograms(std::vector<Program> listed) {
  setenv("LD_LIBRARY_PATH", std::filesystem::absolute(built.getValue()).c_str(), 1);
  for (const Program &program : listed)
    if (goesOn(budget))
      run("test", {{}, program.command, {}, seed, 0, 0});
  std::erase_if(listed, [](const Program &program) { return !program.searched; });
  std::uint64_t cases = 0;
  while (goesOn(budget) && !listed.empty()) {
    // A search starts with two runs of its own, so a stretch has several.
    Program &program = *std::ranges::min_element(listed, {}, &Program::seconds);
    constexpr std::uint64_t count = 6;
    program.seconds +=
        run("program", {{}, program.command, {}, seed, count * program.rounds++, count});
    cases += count;
  }
  return cases;
}

struct Tally {
  unsigned all = 0, allReached = 0, drawn = 0, found = 0, byProgram = 0, equivalent = 0,
           unreached = 0;
};

void print(std::string_view folder, const Tally &tally) {
  const auto percent = [](unsigned part, unsigned whole) {
    return whole == 0 ? "-" : fmt::format("{:.1f}%", 100.0 * part / whole);
  };
  fmt::print("{:<11}{:>8}{:>9}{:>7}{:>7}{:>12}{:>11}{:>11}{:>8}{:>8}\n", folder, tally.all,
             percent(tally.allReached, tally.all), tally.drawn, tally.found, tally.byProgram,
             tally.equivalent, tally.unreached, percent(tally.found, tally.drawn),
             percent(tally.found, tally.drawn - tally.equivalent));
}

void report(std::span<const Mutant> all, std::span<Mutant *const> drawn) {
  std::map<std::string, Tally> folders;
  Tally total;
  for (const Mutant &mutant : all) {
    const bool isDrawn = std::ranges::binary_search(drawn, &mutant);
    unsigned Tally::*result = nullptr;
    const auto list = [&](std::string_view verdict, std::string_view reason = "") {
      fmt::print("{}\t{} (line {})\t{}\n", verdict, mutant.name, mutant.line, reason);
    };
    if (mutant.foundAfter && !mutant.equivalence.empty()) {
      list("NOT EQUIVALENT");
      sound = false;
    }
    if (mutant.foundAfter && *mutant.foundAfter <= budget) {
      result = &Tally::found;
    } else if (isDrawn && !mutant.equivalence.empty()) {
      result = &Tally::equivalent;
      list("equivalent", mutant.equivalence);
    } else if (isDrawn) {
      result = mutant.reached ? nullptr : &Tally::unreached;
      list(mutant.foundAfter ? "too late" : mutant.reached ? "survived" : "unreached");
    } else if (unreached && !mutant.reached) {
      list("unreached");
    }
    for (Tally *tally : {&total, &folders[mutant.name.substr(0, mutant.name.find('/'))]}) {
      ++tally->all;
      tally->allReached += mutant.reached ? 1 : 0;
      tally->drawn += isDrawn ? 1 : 0;
      tally->byProgram += result == &Tally::found && mutant.foundByProgram ? 1 : 0;
      if (result != nullptr)
        ++(tally->*result);
    }
  }
  fmt::print("\nfolder      mutants  reached  drawn  found by programs equivalent  unreached     "
             "raw   score\n");
  for (const auto &[folder, tally] : folders)
    print(folder, tally);
  print("all", total);
  std::vector<double> times;
  for (const Mutant *mutant : drawn)
    if (mutant->foundAfter && *mutant->foundAfter <= budget && !mutant->foundByProgram)
      times.push_back(*mutant->foundAfter);
  std::ranges::sort(times);
  if (!times.empty())
    fmt::print(
        "\nof those that scenarios found, half took up to {:.2f} s, and 95% up to {:.2f} s\n",
        times[(times.size() - 1) / 2], times[((times.size() * 95) - 1) / 100]);
}

int score() {
  constexpr properties::Scope everything{.threads = 3, .faults = true};
  std::array searches{Search{"core", "libmutated-core.so", everything, 33},
                      Search{"one thread", "libmutated-core.so", {}, 5},
                      Search{"SYCL", "libmutated-sycl.so", everything, 52},
                      Search{"adapter 22", "libmutated-adapter-22.so", everything, 6},
                      Search{"adapter trunk", "libmutated-adapter-trunk.so", everything, 4}};
  std::vector<Mutant> all = readMutants();
  const std::vector<Mutant *> drawn = draw(all);
  std::signal(SIGINT, [](int) { interrupted = 1; });
  Hunt hunt(all, drawn);
  hunt.withScenarios(searches, budget * (100 - programShare) / 100);
  const std::uint64_t ofPrograms = hunt.withPrograms(readPrograms());
  report(all, drawn);
  fmt::print("\nseed {}, {:.1f} s for each:", seed.getValue(), hunt.spent);
  for (const Search &search : searches)
    fmt::print(" {} {} cases,", search.name, search.cases);
  fmt::print(" programs {} cases\n", ofPrograms);
  return sound ? 0 : 1;
}

} // namespace
} // namespace tenure::mutant

int main(int count, char **arguments) try {
  llvm::cl::HideUnrelatedOptions(tenure::mutant::ours);
  llvm::cl::ParseCommandLineOptions(count, arguments, "Scores the search on generated mutants\n");
  return tenure::mutant::score();
} catch (const std::exception &error) {
  fmt::print(stderr, "tenure-score: {}\n", error.what());
  return 2;
}
