#include "ci.h"
#include "command_line.h"
#include "results.h"

namespace tenure::tool {
namespace {

/// Runs `command`, and tells what it throws to the user and to CI.
int attempt(Exit (*command)(const Arguments &), const Arguments &arguments) {
  const auto stopped = [&](Exit status, const char *heading, const std::exception &cause) {
    std::fprintf(stderr, "%s%s\n", heading, cause.what());
    printError(arguments.json, cause.what(), status);
    ciReport().addError("run", cause.what(), status == Inconclusive);
    return status;
  };
  try {
    const Exit status = command(arguments);
    if ((std::fflush(stdout) != 0 || std::ferror(stdout) != 0) && status == Clean)
      throw std::system_error(errno, std::generic_category(), "cannot write the result");
    return status;
  } catch (const executor::Inconclusive &cause) {
    return stopped(Inconclusive, "tenure: inconclusive: ", cause);
  } catch (const scheduler::Diverged &cause) {
    return stopped(Inconclusive, "tenure: inconclusive: ", cause);
  } catch (const model::InvalidStep &mistake) {
    return stopped(BadInput, "", mistake);
  } catch (const std::exception &error) {
    if (std::ferror(stdout) != 0) // A long result fails while it is printed.
      return stopped(BadInput, "tenure: cannot write the result: ", error);
    return stopped(BadInput, "tenure: ", error);
  }
}

int run(const Invocation &invocation) {
  if (invocation.command == nullptr)
    return invocation.status;
  checkJunit(invocation.arguments);
  TemporaryFolder::removeAllOnInterrupt();
  const int status = attempt(invocation.command, invocation.arguments);
  publish(invocation.arguments, invocation.name, status);
  return status;
}

} // namespace
} // namespace tenure::tool

int main(int argc, char **argv) {
  try {
    return tenure::tool::run(tenure::tool::readCommandLine(argc, argv));
  } catch (const std::exception &error) {
    std::fprintf(stderr, "tenure: %s\n", error.what());
    return tenure::tool::BadInput;
  }
}
