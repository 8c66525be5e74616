#pragma once

#include "tenure/checker/run.h"
#include "tenure/properties/jobs.h"

namespace tenure::tool {

enum Exit : std::uint8_t { Clean, Found, BadInput, Inconclusive };

/// Everything that the command line can say. Each command takes a part of it.
struct Arguments {
  bool json = false;
  /// The output for CI: a file for JUnit XML, and whether to speak to GitHub Actions.
  std::string junit;
  bool github = false;
  std::vector<std::string> files;
  std::string offload = "mock";
  std::string subject;
  bool realLibraries = false, freeThreads = false;
  std::string out = "findings";

  std::optional<std::uint64_t> seed, cases;
  std::optional<double> time;
  unsigned threads = 1, jobs = 1;
  bool faults = false;
  bool keepGoing = false;
  std::optional<properties::Shard> shard;
  properties::Exploration exploration;

  checker::Run run;
  std::vector<std::string> suppressions;
  std::string report, perfetto;
};

executor::Setup setupFor(const Arguments &arguments);
/// Reads a scenario that the subject can run, or throws a `Mistake`.
scenario::Scenario readFor(const executor::Setup &setup, const std::string &file);

Exit fuzz(const Arguments &arguments);
Exit merge(const Arguments &arguments);
Exit replay(const Arguments &arguments);
Exit explore(const Arguments &arguments);
Exit runProgram(const Arguments &arguments);
Exit checkTrace(const Arguments &arguments);
Exit inspect(const Arguments &arguments);
Exit devices(const Arguments &arguments);
Exit rules(const Arguments &arguments);

} // namespace tenure::tool
