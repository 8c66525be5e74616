#include "ci.h"

#include "tenure/report/output_file.h"

#include <fmt/core.h>

#include <fstream>

namespace tenure::tool {

report::CiReport &ciReport() {
  static report::CiReport all;
  return all;
}

void checkJunit(const Arguments &arguments) {
  std::vector<std::string> others = arguments.files;
  others.insert(others.end(), {arguments.report, arguments.perfetto, arguments.run.trace});
  for (const std::string &other : others)
    report::checkOverwrite(arguments.junit, other, report::Format::Markup);
}

void publish(const Arguments &arguments, const std::string &command, int status) {
  report::CiReport &ci = ciReport();
  if (status != Clean && !ci.failed())
    ci.addError(command, fmt::format("the exit status is {}", status));
  else if (ci.empty())
    ci.addPass(command);
  if (!arguments.junit.empty())
    report::writeWhole(arguments.junit, ci.junit(command));
  if (!arguments.github)
    return;
  // Annotations go to standard error, which the runner reads too, because standard output may be
  // JSON. Each must start a line in a log that has both streams.
  std::fflush(stdout);
  fmt::print(stderr, "{}", ci.annotations());
  if (const char *path = std::getenv("GITHUB_STEP_SUMMARY"); path != nullptr && *path != '\0')
    if (!(std::ofstream(path, std::ios::app) << ci.jobSummary(command) << std::flush))
      report::cannotWrite(path);
}

} // namespace tenure::tool
