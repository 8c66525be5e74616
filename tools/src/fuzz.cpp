// `tenure fuzz`: saved findings first, then a search that can be stopped and taken up again.
#include "results.h"
#include "shard_record.h"
#include "tenure/properties/report.h"

#include <random>
#include <utility>

namespace tenure::tool {
namespace {

namespace fs = std::filesystem;
using properties::Outcome;
using properties::Seconds;

class Fuzzer {
public:
  explicit Fuzzer(const Arguments &arguments)
      : arguments_(arguments), setup_(setupFor(arguments)), results_(arguments) {
    search_ = {.scope = {arguments.threads, arguments.faults.value_or(false), {}, {}},
               .cases = arguments.cases.value_or(UINT64_MAX),
               .jobs = arguments.jobs,
               .shard = arguments.shard.value_or(properties::Shard()),
               .undecided = fs::path(arguments.out) / "undecided"};
    if (isProgram() || !arguments.sycl.empty()) {
      plan_ = {{false, timeGiven()}};
      return;
    }
    search_.scope.stepSet = executor::loadSubject(setup_);
    search_.scope.extraSteps = executor::extraStepsOf(setup_);
    if (const char *policy = std::getenv("TENURE_CACHE"); policy != nullptr && *policy != '\0')
      search_.scope.cacheLimit = std::min<std::size_t>(setup_.settings.cache.limit, model::noLimit);
    if (!arguments.time && !arguments.cases && !arguments.realLibraries && !setup_.gpu &&
        !executor::isBasic(search_.scope.stepSet))
      plan_ = {{false, Seconds(20)}, {true, Seconds(10)}};
    else
      plan_ = {{setup_.realLibraries, timeGiven()}};
  }

  Exit run() {
    target_ = targetFor(arguments_, setup_);
    const std::vector<std::string> saved = savedFindings();
    openRecord();
    replay(saved);
    results_.totals = record_.totals;
    keep();
    while (!stopped_) {
      searchPhase();
      if (stopped_ || record_.phases.size() == plan_.size())
        break;
      record_.phases.emplace_back();
    }
    record_.finished = true;
    return finish(keep());
  }

private:
  struct Phase {
    bool realLibraries;
    Seconds time;
  };

  bool isProgram() const { return !arguments_.run.command.empty(); }

  Seconds timeGiven() const {
    return arguments_.time || !arguments_.cases ? Seconds(arguments_.time.value_or(30))
                                                : Seconds::max();
  }

  Json campaign(std::uint64_t seed) const {
    Json all{{"seed", seed},
             {"shards", search_.shard.count},
             {"cases", orNull(arguments_.cases)},
             {"time", orNull(arguments_.time)},
             {"threads", arguments_.threads},
             {"faults", search_.scope.faults},
             {"keep-going", arguments_.keepGoing},
             {"real-libraries", arguments_.realLibraries},
             {"free-threads", arguments_.freeThreads},
             {"offload", arguments_.offload},
             {"subject", fs::path(arguments_.subject).filename()},
             {"TENURE_CACHE", orNull(search_.scope.cacheLimit)}};
    // Only if they are given, so that a record from before there were such options still matches.
    if (!arguments_.suppressions.empty())
      all["suppress"] = arguments_.suppressions;
    if (!arguments_.sycl.empty())
      all["sycl"] =
          Json::parse(report::text({{"compiler", arguments_.sycl}, {"claims", arguments_.claims}}));
    if (isProgram()) {
      std::vector<std::string> command = arguments_.run.command;
      command.front() = fs::path(command.front()).filename();
      // Read back, so that it equals what a record has, whatever bytes the arguments are.
      all["program"] = Json::parse(report::text({{"command", command},
                                                 {"status", arguments_.status},
                                                 {"short-waits", orNull(arguments_.shortWaits)}}));
    }
    return all;
  }

  /// Takes up the record that this same command has left unfinished, or begins one.
  void openRecord() {
    search_.seed = arguments_.seed ? *arguments_.seed : std::random_device()();
    record_ = {.campaign = campaign(search_.seed), .shard = search_.shard};
    const fs::path path = fs::path(arguments_.out) / ShardRecord::fileName(search_.shard);
    ownsRecord_ = ShardRecord::claim(arguments_.out, search_.shard);
    if (!ownsRecord_)
      fmt::print(stderr,
                 "tenure: another search is using {}, so this one starts afresh and does not save "
                 "its progress\n",
                 path.string());
    if (std::error_code ignored; !ownsRecord_ || !fs::exists(path, ignored))
      return;
    ShardRecord old = ShardRecord::read(path);
    const std::uint64_t seed = arguments_.seed.value_or(old.campaign.value("seed", search_.seed));
    if (old.finished)
      return;
    if (old.campaign != campaign(seed) || old.phases.size() > plan_.size()) {
      fmt::print(stderr, "tenure: starting afresh: the unfinished search in {} had other options\n",
                 path.string());
      return;
    }
    fmt::print(stderr, "tenure: going on from {}, after {}\n", path.string(),
               count(old.totals.cases, "case"));
    if (!isProgram() && old.generator != record_.generator)
      fmt::print(stderr,
                 "tenure: those came from version {} of the generator, and the rest come from "
                 "version {}\n",
                 old.generator, record_.generator);
    old.generator = record_.generator;
    search_.seed = seed;
    record_ = std::move(old);
  }

  /// The findings in the folder are the regression tests.
  std::vector<std::string> savedFindings() const {
    std::vector<std::string> files;
    std::error_code absent;
    for (const fs::directory_entry &entry : fs::directory_iterator(arguments_.out, absent))
      if (entry.path().extension() == target_->extension() &&
          entry.path().stem().extension() != ".gpu" && !entry.is_directory() &&
          !properties::isHidden(entry.path()))
        files.push_back(entry.path());
    std::ranges::sort(files);
    return files;
  }

  void replay(const std::vector<std::string> &files) {
    for (const std::string &file : files) {
      const auto same = [&](const report::Finding &each) {
        return fs::path(each.reproducer->file).filename() == fs::path(file).filename();
      };
      const auto known = std::ranges::find_if(record_.findings, same);
      const Outcome outcome = target_->replay(file);
      if (outcome.found)
        isNew(outcome.found->symptom);
      // This campaign's own findings are told as they were found, even those that do not repeat.
      if (known != record_.findings.end() && (outcome.found || !known->repeats()))
        results_.add(*known);
      else
        results_.add(outcome, file);
    }
    replayed_ = files.size();
    stopped_ = !arguments_.keepGoing && !results_.findings().empty();
  }

  /// Whether no finding so far has had `symptom`.
  bool isNew(const std::string &symptom) {
    if (std::ranges::count(record_.symptoms, symptom) != 0)
      return false;
    record_.symptoms.push_back(symptom);
    return true;
  }

  void found(const std::string &symptom, const std::function<properties::Found()> &shrink) {
    if (!isNew(symptom))
      return;
    const Outcome shrunk{.found = shrink()};
    const std::string &kind = shrunk.found->finding.kind;
    isNew(shrunk.found->symptom);
    if (std::ranges::none_of(results_.findings(),
                             [&](const report::Finding &each) { return each.kind == kind; })) {
      progress_.clear();
      lostFinding_ = !results_.add(shrunk) || lostFinding_;
    }
  }

  void searchPhase() {
    const Phase &phase = plan_[record_.phases.size() - 1];
    const ShardRecord::Phase before = record_.phases.back();
    const executor::Totals totalsBefore = record_.totals;
    const auto reach = [&](const Outcome &sofar) {
      record_.phases.back() = {sofar.done, before.cases + sofar.totals.cases,
                               before.seconds + sofar.elapsed.count()};
      (record_.totals = totalsBefore) += sofar.totals;
    };
    if (std::exchange(setup_.realLibraries, phase.realLibraries) != phase.realLibraries)
      target_ = targetFor(arguments_, setup_);
    search_.from = before.done;
    search_.time = phase.time - Seconds(before.seconds);
    search_.progress = [&, kept = Seconds()](const Outcome &sofar) mutable {
      reach(sofar);
      progress_.show("{}, seed {}: {:.0f} s, {} cases, {} steps", nameOf(phase), search_.seed,
                     record_.phases.back().seconds, record_.totals.cases, record_.totals.steps);
      if (sofar.elapsed - kept >= betweenRecords && sofar.done != before.done) {
        kept = sofar.elapsed;
        keep();
      }
    };
    if (arguments_.keepGoing)
      search_.found = std::bind_front(&Fuzzer::found, this);
    const Outcome outcome = target_->search(search_);
    progress_.clear();
    reach(outcome);
    lostFinding_ = !results_.add(outcome) || lostFinding_;
    stopped_ = outcome.found.has_value();
  }

  /// Writes the record, and returns whether it could. The search goes on either way.
  bool keep() {
    // After a lost finding the last record stays, so that the same command finds it again.
    if (lostFinding_ || !ownsRecord_)
      return false;
    record_.findings = results_.findings();
    try {
      record_.write(arguments_.out);
      return true;
    } catch (const Error &error) {
      if (!std::exchange(warned_, true))
        fmt::print(stderr, "tenure: {}; the search goes on, but its progress is not saved\n",
                   error.what());
      return false;
    }
  }

  const char *nameOf(const Phase &phase) const {
    if (isProgram())
      return "the program";
    if (!arguments_.sycl.empty())
      return "through SYCL";
    if (setup_.gpu)
      return "on the GPU";
    return phase.realLibraries ? "real libraries" : "light libraries";
  }

  Exit finish(bool kept) {
    std::string summary;
    if (arguments_.verbose && !isProgram() && arguments_.sycl.empty()) {
      summary = "cases that reached each rare situation:\n";
      for (std::size_t i = 0; i < model::situationNames.size(); ++i)
        summary += fmt::format("{:>10}  {}\n", record_.totals.reached[i], model::situationNames[i]);
    }
    if (replayed_ != 0)
      summary += fmt::format("saved findings: {} replayed first\n", replayed_);
    results_.elapsed = {};
    for (std::size_t i = 0; i < record_.phases.size(); ++i) {
      const ShardRecord::Phase &phase = record_.phases[i];
      summary += fmt::format("{}: {} in {:.1f} s\n", nameOf(plan_[i]), count(phase.cases, "case"),
                             phase.seconds);
      results_.elapsed += Seconds(phase.seconds);
    }
    const auto [index, shards] = search_.shard;
    return results_.finish(
        fmt::format("{}seed {}{}: {}\n", results_.findings().empty() ? summary : "", search_.seed,
                    arguments_.shard ? fmt::format(", shard {}/{}", index, shards) : "",
                    results_.tally()),
        {{"seed", search_.seed},
         {"replayed", replayed_},
         {"situations", situationsOf(record_.totals)}},
        kept || !arguments_.shard ? "" : "the shard's record could not be saved");
  }

  static constexpr Seconds betweenRecords{0.25};

  const Arguments &arguments_;
  executor::Setup setup_;
  std::unique_ptr<properties::Target> target_;
  properties::Search search_;
  std::vector<Phase> plan_;
  ShardRecord record_;
  Results results_;
  ProgressLine progress_;
  std::size_t replayed_ = 0;
  bool ownsRecord_ = false, stopped_ = false, lostFinding_ = false, warned_ = false;
};

} // namespace

Exit fuzz(const Arguments &arguments) {
  if (arguments.shard && arguments.shard->count > 1 && !arguments.seed)
    throw Error(Errc::InvalidArgument, "--shard splits one seed's cases, so it needs --seed");
  const bool picksCases = arguments.seed || arguments.time || arguments.cases || arguments.shard ||
                          arguments.threads != 1 || arguments.faults.has_value() ||
                          arguments.realLibraries || arguments.freeThreads ||
                          arguments.offload != "mock" || !arguments.subject.empty() ||
                          !arguments.run.command.empty();
  if (picksCases)
    return Fuzzer(arguments).run();
  Arguments everything = arguments;
  everything.threads = 3;
  everything.faults = true;
  fmt::print(stderr, "tenure: searching with --threads 3 --faults\n");
  return Fuzzer(everything).run();
}

} // namespace tenure::tool
