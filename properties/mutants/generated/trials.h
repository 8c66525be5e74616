#pragma once

#include "tenure/properties/generator.h"

#include <filesystem>
#include <functional>
#include <span>

namespace tenure::mutant {

/// A run of consecutive cases of one search.
struct Stretch {
  /// Scenarios on the subject, or else the program.
  std::filesystem::path subject;
  /// Its command may follow `status=N`, and settings of the environment.
  std::vector<std::string> program;
  properties::Scope scope;
  /// With a `count` of 0, the program runs once by itself, as a test does.
  std::uint64_t seed, first, count;
};

struct Trial {
  /// The symptom of its first finding; empty if it had none.
  std::string finding;
  /// Of processor time, which does not depend on what else the machine does.
  double seconds;
};

/// Runs `stretch` with no mutant on, and says which of the `reached.size()` were asked about.
Trial tryUnmutated(const Stretch &stretch, std::vector<bool> &reached);

/// Runs `stretch` once with each of `mutants` on, `jobs` at a time. No finding is shrunk.
void tryMutants(const Stretch &stretch, std::span<const unsigned> mutants, unsigned jobs,
                const std::function<void(unsigned mutant, const Trial &)> &done);

} // namespace tenure::mutant
