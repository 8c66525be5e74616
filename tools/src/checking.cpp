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

Json toJson(const checker::Finding &finding) {
  Json scenes = Json::array();
  for (const checker::Scene &scene : finding.scenes) {
    Json stack = Json::array();
    for (const checker::Frame &frame : scene.stack)
      stack.push_back({{"function", orNull(frame.function)},
                       {"file", orNull(frame.file)},
                       {"line", orNull(frame.line)},
                       {"place", frame.place}});
    scenes.push_back({{"role", scene.role},
                      {"call", scene.call},
                      {"thread", orNull(scene.thread)},
                      {"trace_line", orNull(scene.line)},
                      {"stack", stack}});
  }
  return {{"rule", id(finding.rule)},
          {"message", finding.message},
          {"process", orNull(finding.process)},
          {"times", finding.times},
          {"failed_call", orNull(finding.failedCall)},
          {"scenes", scenes}};
}

void print(const checker::Verdict &verdict, Json all) {
  all.update({{"steps", verdict.calls},
              {"findings", Json::array()},
              {"suppressed", verdict.suppressed},
              {"notes", verdict.notes}});
  for (const checker::Finding &finding : verdict.findings)
    all["findings"].push_back(toJson(finding));
  tool::print(all);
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

/// A finding is pinned to the innermost line of its last stack.
void addChecks(const checker::Verdict &verdict) {
  for (const checker::Finding &finding : verdict.findings) {
    ci::Check check{.name = finding.message,
                    .status = Found,
                    .title = std::string(id(finding.rule)),
                    .message = finding.message,
                    .details = describe(finding)};
    if (!finding.scenes.empty() && !finding.scenes.back().stack.empty()) {
      const checker::Frame &frame = finding.scenes.back().stack.front();
      check.file = frame.file;
      check.line = frame.line;
    }
    ci::add(std::move(check));
  }
  std::string summary;
  for (const std::string &note : verdict.notes)
    summary += fmt::format("note: {}\n", note);
  ci::summarise(summary + tally(verdict) + "\n");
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
  addChecks(verdict);
  if (!verdict.findings.empty())
    return Found;
  if (result.troubled)
    return BadInput;
  if (result.signal != 0) { // This process ends here too.
    ci::publish(arguments, "tenure run", result.exitStatus);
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
  addChecks(verdict);
  return verdict.findings.empty() ? Clean : Found;
}

} // namespace tenure::tool
