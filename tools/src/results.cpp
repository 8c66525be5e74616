#include "results.h"

#include "tenure/properties/report.h"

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

void Results::add(const properties::Outcome &outcome, const std::string &file) {
  totals_ += outcome.totals;
  elapsed_ += outcome.elapsed;
  if (outcome.misfit)
    fmt::print(stderr,
               "{}:{}: the saved choices no longer fit this code; searched {} cases near them\n",
               file, *outcome.misfit, outcome.totals.cases - 1);
  if (!outcome.report)
    return;
  const properties::Report &report = *outcome.report;
  const scenario::Finding &finding = report.finding;
  confirmed_ = confirmed_ || report.repeats;
  // First, so that a folder that cannot be written to loses nothing.
  fmt::print(stderr, "{}", finding.output);
  if (!arguments_.json)
    fmt::print("{}", describe(report));
  std::string path = file;
  try {
    if (file.empty() || outcome.misfit)
      path = save(report, arguments_.out);
  } catch (const std::exception &error) {
    fmt::print(stderr, "tenure: {}; the scenario is:\n{}", error.what(), write(finding.scenario));
    path = "FILE";
  }
  const std::string command = fmt::format(
      "tenure replay {}{}{}{}{}", report.needsGpu ? "--offload liboffload " : "",
      report.needsFreeThreads ? "--free-threads " : "",
      report.realLibraries ? "--real-libraries " : "",
      arguments_.subject.empty() ? "" : "--subject " + word(arguments_.subject) + " ", word(path));
  if (!arguments_.json)
    fmt::print("replay: {}\n", command);
  const bool written = finding.step < finding.scenario.lines.size();
  findings_.push_back(
      {{"rule", id(finding.rule)},
       {"message", finding.message},
       {"file", path},
       {"line", written ? Json(finding.scenario.lines[finding.step].number) : Json()},
       {"steps", finding.scenario.lines.size()},
       {"switches", finding.scenario.count(mock::Topic::Switch)},
       {"shrunk_from", report.shrunkFrom != 0 ? Json(report.shrunkFrom) : Json()},
       {"repeats", report.repeats},
       {"seen_on_gpu", report.seenOnGpu ? Json(write(*report.seenOnGpu)) : Json()},
       {"scenario", write(finding.scenario)},
       {"replay", command}});
}

Exit Results::finish(const std::string &summary, const Json &extra, bool inconclusive) const {
  if (arguments_.json) {
    Json all{{"cases", totals_.cases},
             {"steps", totals_.steps},
             {"switches", totals_.switches},
             {"seconds", elapsed_.count()},
             {"findings", findings_}};
    all.update(extra);
    print(all);
  } else {
    fmt::print("{}", summary);
  }
  if (confirmed_)
    return Found;
  return inconclusive || !findings_.empty() ? Inconclusive : Clean;
}

} // namespace tenure::tool
