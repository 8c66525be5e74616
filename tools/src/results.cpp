#include "results.h"

#include "ci.h"
#include "tenure/properties/report.h"
#include "tenure/properties/timeline.h"

namespace tenure::tool {
namespace {

/// `text` as one word of a shell command.
std::string word(const std::string &text) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::strchr("_-./+:@", c) != nullptr;
  };
  if (std::ranges::all_of(text, plain))
    return text.starts_with('-') ? "./" + text : text;
  std::string quoted = text.starts_with('-') ? "'./" : "'";
  for (const char c : text)
    quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

} // namespace

std::string count(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
}

void moveTo(Json &finding, const std::string &path) {
  finding["file"] = path;
  finding["replay"] = fmt::format("tenure replay {}{}",
                                  finding.at("replay_options").get<std::string>(), word(path));
}

Results::Results(const Arguments &arguments) : arguments_(arguments) {
  checker::checkOutput(arguments.report);
  for (const std::string &file : arguments.files)
    checker::checkOutput(arguments.report, file);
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
      ci::add({.name = file});
    return true;
  }
  const properties::Report &report = *outcome.report;
  const executor::Failure &finding = report.finding;
  fmt::print(stderr, "{}", finding.output);
  std::optional<std::string> path = file;
  try {
    if (file.empty() || outcome.misfit)
      path = save(report, arguments_.out);
  } catch (const std::exception &error) {
    fmt::print(stderr, "tenure: {}; the scenario is:\n{}", error.what(), write(finding.scenario));
    path.reset();
  }
  const bool written = finding.step < finding.scenario.lines.size();
  Json told{{"rule", id(finding.rule)},
            {"message", finding.message},
            {"kind", orNull(report.kind)},
            {"story", describe(report)},
            {"line", written ? Json(finding.scenario.lines[finding.step].number) : Json()},
            {"steps", finding.scenario.lines.size()},
            {"switches", finding.scenario.count(mock::Topic::Switch)},
            {"shrunk_from", orNull(report.shrunkFrom)},
            {"repeats", report.repeats},
            {"seen_on_gpu", report.seenOnGpu ? Json(write(*report.seenOnGpu)) : Json()},
            {"scenario", write(finding.scenario)},
            {"replay_options",
             fmt::format(
                 "{}{}{}{}", report.needsGpu ? "--offload liboffload " : "",
                 report.needsFreeThreads ? "--free-threads " : "",
                 report.realLibraries ? "--real-libraries " : "",
                 arguments_.subject.empty() ? "" : "--subject " + word(arguments_.subject) + " ")}};
  moveTo(told, path.value_or("FILE"));
  if (!arguments_.report.empty()) {
    // Findings come before the runs that have none.
    const auto place =
        std::ranges::find_if(timelines_, [](const auto &each) { return each.findings.empty(); });
    timelines_.insert(place, properties::timelineOf(report))->title = told["replay"];
  }
  add(std::move(told));
  return path.has_value();
}

void Results::add(Json finding) {
  const auto field = [&](const char *name) { return finding.at(name).get<std::string>(); };
  const std::string story = fmt::format("{}replay: {}\n", field("story"), field("replay"));
  if (!arguments_.json) {
    fmt::print("{}", story);
    std::fflush(stdout);
  }
  ci::add({.name = field("file"),
           .status = finding.at("repeats") ? Found : Inconclusive,
           .title = field("rule"),
           .message = field("message"),
           .details = story + "\n" + field("scenario"),
           .file = field("file"),
           .line = finding.at("line").is_null() ? 0 : finding["line"].get<unsigned>()});
  findings_.push_back(std::move(finding));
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
             {"findings", findings_}};
    all.update(extra);
    print(all);
  } else {
    fmt::print("{}", summary);
  }
  if (!arguments_.report.empty())
    checker::writePage(arguments_.report, tally(), timelines_);
  ci::summarise(summary);
  if (!lacking.empty())
    ci::add({.name = "completeness",
             .status = Inconclusive,
             .title = "inconclusive",
             .message = lacking});
  if (std::ranges::any_of(findings_, [](const Json &each) { return each["repeats"] == true; }))
    return Found;
  return lacking.empty() && findings_.empty() ? Clean : Inconclusive;
}

} // namespace tenure::tool
