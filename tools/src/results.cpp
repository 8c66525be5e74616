#include "results.h"

#include "ci.h"
#include "tenure/report/output_file.h"

namespace tenure::tool {
namespace {

/// Those that decide what a run does, or what counts as a finding in it.
std::string replayOptions(const Arguments &arguments) {
  std::string words;
  const auto add = [&](bool given, std::string_view option, const auto &value) {
    if (given)
      words += fmt::format("{} {} ", option, report::shellWord(fmt::format("{}", value)));
  };
  add(!arguments.sycl.empty(), "--sycl", arguments.sycl);
  for (const std::string &claim : arguments.claims)
    add(true, "--claim", claim);
  add(arguments.status != 0, "--status", arguments.status);
  add(arguments.shortWaits.has_value(), "--short-waits", arguments.shortWaits.value_or(0));
  add(arguments.timeout.has_value(), "--timeout", arguments.timeout.value_or(0));
  add(!arguments.run.api.empty(), "--api", arguments.run.api);
  for (const std::string &suppression : arguments.suppressions)
    add(true, "--suppress", suppression);
  return words;
}

} // namespace

std::string count(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
}

void printError(bool json, const char *message, Exit status) {
  if (json && !report::hasPrinted())
    report::print({{"error", message}, {"inconclusive", status == Inconclusive}});
}

Results::Results(const Arguments &arguments) : arguments_(arguments) {
  report::checkOutput(arguments.report);
  for (const std::string &file : arguments.files)
    report::checkOutput(arguments.report, file);
}

bool Results::add(const properties::Outcome &outcome, const std::string &file) {
  totals += outcome.totals;
  elapsed += outcome.elapsed;
  if (outcome.misfit)
    fmt::print(stderr,
               "{}:{}: the saved choices no longer fit this code; searched {} cases near them\n",
               file, *outcome.misfit, outcome.totals.cases - 1);
  for (const std::string &note : outcome.notes)
    if (std::ranges::count(notes_, note) == 0)
      fmt::print(stderr, "tenure: note: {}\n", notes_.emplace_back(note));
  if (!outcome.found) {
    if (!file.empty())
      ciReport().addPass(file);
    if (!file.empty() && !arguments_.report.empty())
      timelines_.emplace_back(outcome.timeline).title = file;
    return true;
  }
  report::Finding finding = outcome.found->finding;
  finding.reproducer->options += replayOptions(arguments_);
  if (!outcome.misfit)
    finding.reproducer->file = file;
  return add(std::move(finding), outcome.found->timeline);
}

bool Results::add(report::Finding finding, report::Timeline timeline) {
  fmt::print(stderr, "{}", finding.output);
  std::optional<report::Reproducer> &reproducer = finding.reproducer;
  bool saved = true;
  try {
    if (reproducer && reproducer->file.empty())
      save(finding, arguments_.out);
  } catch (const std::exception &error) {
    fmt::print(stderr, "tenure: {}; the {} is:\n{}", error.what(), reproducer->extension.substr(1),
               reproducer->text);
    reproducer->file = "FILE";
    saved = false;
  }
  if (!arguments_.json) {
    fmt::print("{}", describeWithReplay(finding));
    std::fflush(stdout);
  }
  ciReport().addFinding(finding);
  if (!arguments_.report.empty()) {
    timeline.findings = {finding};
    // Findings come before the runs that have none.
    const auto isClean = [](const report::Timeline &each) { return each.findings.empty(); };
    timelines_.insert(std::ranges::find_if(timelines_, isClean), std::move(timeline));
  }
  findings_.push_back(std::move(finding));
  return saved;
}

std::string Results::tally() const {
  return fmt::format("{}, {}, {}{}", count(totals.cases, "case"), count(totals.steps, "step"),
                     count(findings_.size(), "finding"),
                     totals.suppressed != 0 ? fmt::format(", {} suppressed", totals.suppressed)
                                            : "");
}

Exit Results::finish(const std::string &summary, const Json &extra, std::string lacking) const {
  if (totals.undecided != 0) {
    const std::string why =
        fmt::format("in {}, the steps of a parallel block overlap in too many ways to check\n",
                    count(totals.undecided, "case"));
    fmt::print(stderr, "tenure: inconclusive: {}", why);
    lacking += why;
  }
  if (arguments_.json) {
    Json all{{"cases", totals.cases},
             {"steps", totals.steps},
             {"switches", totals.switches},
             {"seconds", elapsed.count()},
             {"findings", report::toJson(findings_)},
             {"suppressed", totals.suppressed},
             {"undecided", totals.undecided},
             {"notes", notes_}};
    all.update(extra);
    report::print(all);
  } else {
    fmt::print("{}", summary);
  }
  if (!arguments_.report.empty())
    report::writePage(arguments_.report, tally(), timelines_);
  ciReport().summary = summary;
  if (!lacking.empty())
    ciReport().addError("completeness", lacking, true);
  if (std::ranges::any_of(findings_, &report::Finding::repeats))
    return Found;
  return lacking.empty() && findings_.empty() ? Clean : Inconclusive;
}

} // namespace tenure::tool
