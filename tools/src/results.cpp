#include "results.h"

#include "ci.h"
#include "tenure/properties/report.h"
#include "tenure/properties/timeline.h"
#include "tenure/report/output_file.h"

namespace tenure::tool {

std::string count(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
}

Results::Results(const Arguments &arguments) : arguments_(arguments) {
  report::checkOutput(arguments.report);
  for (const std::string &file : arguments.files)
    report::checkOutput(arguments.report, file);
}

void Results::show(const scenario::Scenario &scenario, const properties::Outcome &outcome,
                   const std::string &file) {
  if (!arguments_.report.empty() && !outcome.report)
    timelines_.emplace_back(properties::timelineOf(scenario, outcome.moments)).title = file;
}

bool Results::add(const properties::Outcome &outcome, const std::string &file) {
  totals += outcome.totals;
  elapsed += outcome.elapsed;
  if (outcome.misfit)
    fmt::print(stderr,
               "{}:{}: the saved choices no longer fit this code; searched {} cases near them\n",
               file, *outcome.misfit, outcome.totals.cases - 1);
  if (!outcome.report) {
    if (!file.empty())
      ciReport().addPass(file);
    return true;
  }
  const executor::Failure &failure = outcome.report->finding;
  report::Finding finding = properties::findingOf(*outcome.report, arguments_.subject);
  if (!outcome.misfit)
    finding.reproducer->file = file;
  return add(std::move(finding), arguments_.report.empty()
                                     ? report::Timeline()
                                     : properties::timelineOf(failure.scenario, failure.moments));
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
    timeline.title = reproducer ? replayCommand(*reproducer) : "";
    timeline.findings = {finding};
    // Findings come before the runs that have none.
    const auto isClean = [](const report::Timeline &each) { return each.findings.empty(); };
    timelines_.insert(std::ranges::find_if(timelines_, isClean), std::move(timeline));
  }
  findings_.push_back(std::move(finding));
  return saved;
}

std::string Results::tally() const {
  return fmt::format("{}, {}, {}", count(totals.cases, "case"), count(totals.steps, "step"),
                     count(findings_.size(), "finding"));
}

Exit Results::finish(const std::string &summary, const Json &extra,
                     const std::string &lacking) const {
  if (arguments_.json) {
    Json all{{"cases", totals.cases},
             {"steps", totals.steps},
             {"switches", totals.switches},
             {"seconds", elapsed.count()},
             {"findings", report::toJson(findings_)}};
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
