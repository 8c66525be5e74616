#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tenure::model {

enum class Rule : std::uint8_t {
  UseAfterDestroy,
  DoubleDestroy,
  StaleHandle,
  Leak,
  DestroyOrder,
  DestroyInFlight,
  AfterShutdown,
  CrossContext,
  DanglingCacheEntry,
  ReadAfterUnload,
  WrongKernel,
  LostSymbol,
  StaleSymbol,
  RedundantBuild,
  Deadlock,
  Hang,
  Crash,
  DataRace,
  Expectation,
  SpuriousError,
  MissedError,
  WrongArguments,
  WrongGlobal,
  EarlyRelease,
  NeedlessWait,
  LockHeld,
  WrongOrder,
  WrongMemory,
  AfterFork,
  WrongStatus,
  UseAfterFree,
  WrongAnswer,
  OutOfBounds,
  InaccessibleMemory,
  UninitializedRead,
  DivergentBarrier,
};

struct RuleInfo {
  Rule rule;
  /// Never changes.
  std::string_view id;
  std::string_view text;
};

std::span<const RuleInfo> rules();
std::string_view id(Rule rule);

/// A rule, and how it was broken. The model and the validator throw and return these.
struct Violation {
  Rule rule;
  std::string message;
  /// The step to blame, where that is not the one being judged.
  std::optional<std::size_t> step;
};

} // namespace tenure::model
