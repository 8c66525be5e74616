#pragma once

#include "tenure/checker/program_runner.h"
#include "tenure/properties/jobs.h"

namespace tenure::properties {

/// What the commands run: scenarios on a subject, or a program. Its outcomes have `found`, and no
/// `report`.
class Target {
public:
  virtual ~Target() = default;

  /// Of the files that repeat its findings.
  virtual std::string_view extension() const = 0;
  /// Throws what `replay` would if the file cannot be read, or cannot be run here.
  virtual void check(const std::string &file) = 0;
  virtual Outcome replay(const std::string &file) = 0;
  virtual Outcome search(const Search &search) = 0;
  /// A program has no file.
  virtual Outcome explore(const std::string &file, const Exploration &exploration) = 0;
};

/// If `wantsKinds`, each finding gets its kind, which takes a while.
std::unique_ptr<Target> scenarioTarget(executor::Setup setup, bool wantsKinds);
std::unique_ptr<Target> programTarget(checker::Program program);

/// What a SYCL runtime promises beyond what every one must do.
struct SyclClaims {
  /// Several libraries may have one kernel name, and each launches its own kernel.
  bool sharedNames = false;
  /// A library may be unloaded, a queue destroyed and the process ended with work in flight.
  bool workInFlight = false;
};

struct SyclRuntime {
  /// The compiler and its flags, as words of the shell.
  std::string compiler;
  SyclClaims claims;
};

/// Scenarios on the runtime behind a SYCL compiler. `program` has no command, and says what counts
/// as a finding. Throws `Error` if the compiler cannot build the interpreter.
std::unique_ptr<Target> syclTarget(SyclRuntime runtime, checker::Program program);

/// Replays a schedule in gdb, and returns gdb's exit status.
int debugProgram(const checker::Program &program, const std::string &file);
/// The same for a file of `syclTarget`. For a finding of the model's, gdb stops before its step.
int debugSycl(SyclRuntime runtime, checker::Program program, const std::string &file);
/// Replays a scenario in this process, which is in a debugger, and stops there at a finding.
void debugScenario(executor::Setup setup, const std::string &file);

} // namespace tenure::properties
