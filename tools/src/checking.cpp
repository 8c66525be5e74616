// The commands that judge other people's programs.
#include "ci.h"
#include "results.h"

namespace tenure::tool {
namespace {

checker::Outputs outputsFor(const Arguments &arguments) {
  checker::Outputs outputs{{}, arguments.report, arguments.perfetto};
  for (const std::string &written : arguments.suppressions)
    outputs.suppressions.emplace_back(written);
  return outputs;
}

void print(const checker::Verdict &verdict, Json all) {
  all.update({{"steps", verdict.calls},
              {"findings", report::toJson(verdict.findings)},
              {"suppressed", verdict.suppressed},
              {"notes", verdict.notes}});
  report::print(all);
}

void tell(std::FILE *out, const checker::Verdict &verdict, std::string_view prefix) {
  for (const checker::Finding &finding : verdict.findings)
    fmt::print(out, "{}", describe(finding));
  for (const std::string &note : verdict.notes)
    fmt::print(out, "{}note: {}\n", prefix, note);
}

std::string tally(const checker::Verdict &verdict) {
  return count(verdict.findings.size(), "finding") +
         (verdict.suppressed != 0 ? fmt::format(", {} suppressed", verdict.suppressed) : "");
}

void addToCi(const checker::Verdict &verdict) {
  for (const report::Finding &finding : verdict.findings)
    ciReport().addFinding(finding);
  std::string summary;
  for (const std::string &note : verdict.notes)
    summary += fmt::format("note: {}\n", note);
  ciReport().summary = summary + tally(verdict) + "\n";
}

} // namespace

Exit runProgram(const Arguments &arguments) {
  checker::Run run = arguments.run;
  run.real = arguments.offload != "mock";
  run.library = Settings::fromEnvironment().liboffload;
  const checker::RunResult result = runChecked(run, outputsFor(arguments));
  const checker::Verdict &verdict = result.verdict;
  if (arguments.json) {
    print(
        verdict,
        {{"status", result.exitStatus}, {"signal", orNull(result.signal)}, {"cases", result.runs}});
  } else {
    // Standard output is the program's, and a clean run adds nothing to what it prints.
    tell(stderr, verdict, "tenure: ");
    if (run.sweep || !verdict.findings.empty() || verdict.suppressed != 0)
      fmt::print(stderr, "tenure: {}{}\n", run.sweep ? count(result.runs, "run") + ", " : "",
                 tally(verdict));
  }
  addToCi(verdict);
  if (!verdict.findings.empty())
    return Found;
  if (result.troubled)
    return BadInput;
  if (result.signal != 0) { // This process ends here too.
    publish(arguments, "tenure run", result.exitStatus);
    passOnSignal(result);
  }
  return static_cast<Exit>(result.exitStatus);
}

Exit checkTrace(const Arguments &arguments) {
  const checker::Verdict verdict =
      checker::checkTrace(arguments.files.front(), outputsFor(arguments));
  if (arguments.json) {
    print(verdict, {{"cases", 1}});
  } else {
    tell(stdout, verdict, "");
    fmt::print("{}, {}\n", count(verdict.calls, "call"), tally(verdict));
  }
  addToCi(verdict);
  return verdict.findings.empty() ? Clean : Found;
}

} // namespace tenure::tool
