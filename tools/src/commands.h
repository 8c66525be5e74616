#pragma once

#include "tenure/checker/run.h"
#include "tenure/properties/target.h"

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
  /// A SYCL compiler with its flags, and what its runtime promises.
  std::string sycl;
  std::vector<std::string> claims;
  bool realLibraries = false, freeThreads = false;
  std::string out = "findings";

  std::optional<std::uint64_t> seed, cases;
  std::optional<double> time;
  unsigned threads = 1, jobs = 1;
  std::optional<bool> faults;
  bool verbose = false, keepGoing = false;
  std::optional<properties::Shard> shard;
  properties::Exploration exploration;

  /// Its command is empty unless a program is to be run.
  checker::Run run;
  /// Of a program that is searched.
  int status = 0;
  std::optional<unsigned> shortWaits;
  std::optional<double> timeout;
  /// Of `replay`: start gdb; or this is the process that gdb has started.
  bool gdb = false, inGdb = false;
  /// The whole command line.
  std::vector<std::string> words;
  std::vector<std::string> suppressions;
  std::string report, perfetto;
};

executor::Setup setupFor(const Arguments &arguments);
/// What the arguments say to run. If it is scenarios, they run with `setup`.
std::unique_ptr<properties::Target> targetFor(const Arguments &arguments,
                                              const executor::Setup &setup);
/// Throws `Error` if one names no rule.
std::vector<report::Suppression> suppressionsOf(const Arguments &arguments);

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
