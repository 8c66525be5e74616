// The commands that check other people's programs.
#include "ci.h"
#include "results.h"

namespace tenure::tool {
namespace {

checker::ReportOptions outputsFor(const Arguments &arguments) {
  return {suppressionsOf(arguments), arguments.report, arguments.perfetto};
}

void printJson(const checker::CheckResult &checked, Json all) {
  all.update({{"steps", checked.calls},
              {"findings", report::toJson(checked.findings)},
              {"suppressed", checked.suppressed},
              {"notes", checked.notes}});
  report::print(all);
}

void printText(std::FILE *out, const checker::CheckResult &checked, std::string_view prefix) {
  for (const checker::Finding &finding : checked.findings)
    fmt::print(out, "{}", describe(finding));
  for (const std::string &note : checked.notes)
    fmt::print(out, "{}note: {}\n", prefix, note);
  if (!checked.findings.empty())
    fmt::print(out,
               "{}next: --report FILE.html shows what led there, and --suppress {}:TEXT passes "
               "over a finding that has TEXT\n",
               prefix, id(checked.findings.back().rule));
}

std::string findingCount(const checker::CheckResult &checked) {
  return count(checked.findings.size(), "finding") +
         (checked.suppressed != 0 ? fmt::format(", {} suppressed", checked.suppressed) : "");
}

void addToCi(const checker::CheckResult &checked) {
  for (const report::Finding &finding : checked.findings)
    ciReport().addFinding(finding);
  std::string summary;
  for (const std::string &note : checked.notes)
    summary += fmt::format("note: {}\n", note);
  ciReport().summary = summary + findingCount(checked) + "\n";
}

} // namespace

Exit runProgram(const Arguments &arguments) {
  checker::Run run = arguments.run;
  run.real = arguments.offload != "mock";
  run.library = Settings::fromEnvironment().liboffload;
  run.progress = [next = std::chrono::steady_clock::time_point()](auto failing,
                                                                  auto calls) mutable {
    // Whole lines, and few, because the program writes to the same stream.
    if (const auto now = std::chrono::steady_clock::now(); now >= next) {
      fmt::print(stderr, "tenure: failing call {}{}\n", failing,
                 failing <= calls ? fmt::format(" of {}", calls) : "");
      next = now + std::chrono::seconds(2);
    }
  };
  const checker::RunResult result = runChecked(run, outputsFor(arguments));
  const checker::CheckResult &checked = result.checked;
  if (arguments.json) {
    printJson(
        checked,
        {{"status", result.exitStatus}, {"signal", orNull(result.signal)}, {"cases", result.runs}});
  } else {
    // Standard output is the program's, and a clean run adds nothing to what it prints.
    printText(stderr, checked, "tenure: ");
    if (run.sweep || !checked.findings.empty() || checked.suppressed != 0)
      fmt::print(stderr, "tenure: {}{}\n", run.sweep ? count(result.runs, "run") + ", " : "",
                 findingCount(checked));
  }
  addToCi(checked);
  if (!checked.findings.empty())
    return Found;
  if (result.incomplete)
    return BadInput;
  if (result.signal != 0) { // This process ends here too.
    publish(arguments, "tenure run", result.exitStatus);
    passOnSignal(result);
  }
  return static_cast<Exit>(result.exitStatus);
}

Exit checkTrace(const Arguments &arguments) {
  ProgressLine line;
  checker::ReportOptions outputs = outputsFor(arguments);
  outputs.progress = [&](std::uint64_t lines) { line.show("checked {} lines", lines); };
  const checker::CheckResult checked = checker::checkTrace(arguments.files.front(), outputs);
  line.clear();
  if (arguments.json) {
    printJson(checked, {{"cases", 1}});
  } else {
    printText(stdout, checked, "");
    fmt::print("{}, {}\n", count(checked.calls, "call"), findingCount(checked));
  }
  addToCi(checked);
  return checked.findings.empty() ? Clean : Found;
}

} // namespace tenure::tool
