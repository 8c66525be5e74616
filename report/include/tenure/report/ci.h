#pragma once

#include "tenure/report/finding.h"

namespace tenure::report {

/// A command's result in the forms that CI services show: JUnit XML, and GitHub's annotations and
/// job summary. Each pass, finding and error is one test case.
class CiReport {
public:
  void addPass(std::string name);
  void addFinding(const Finding &finding);
  /// The command could not do its work; or, if `inconclusive`, could not decide.
  void addError(std::string name, const std::string &message, bool inconclusive = false);

  bool empty() const { return cases_.empty(); }
  bool failed() const;

  std::string junit(const std::string &command) const;
  /// Workflow commands, one a line.
  std::string annotations() const;
  /// Markdown.
  std::string jobSummary(const std::string &command) const;

  /// What the command printed last.
  std::string summary;

private:
  enum class Result : std::uint8_t { Pass, Failure, Error, Inconclusive };
  struct TestCase {
    std::string name;
    Result result = Result::Pass;
    /// The rule, or the kind of error.
    std::string type;
    std::string message, details, output;
    /// Where the annotation goes, if anywhere.
    Frame source;

    const std::string &fullText() const { return details.empty() ? message : details; }
  };

  std::vector<TestCase> cases_;
};

} // namespace tenure::report
