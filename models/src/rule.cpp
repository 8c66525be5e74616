#include "tenure/models/rule.h"

#include <array>

namespace tenure::model {
namespace {

/// How many enumerators `Rule` has. Clang prints any other value as a cast, in parentheses.
template <Rule Value = Rule{}> constexpr std::size_t ruleCount() {
  constexpr auto number = static_cast<std::size_t>(Value);
  if constexpr (std::string_view(__PRETTY_FUNCTION__).find("= (") != std::string_view::npos)
    return number;
  else
    return ruleCount<static_cast<Rule>(number + 1)>();
}

} // namespace

std::span<const RuleInfo> rules() {
  using enum Rule;
  static constexpr auto table = std::to_array<RuleInfo>({
      {UseAfterDestroy, "use-after-destroy",
       "A handle or an allocation is used after it was destroyed, or was never made."},
      {DoubleDestroy, "double-destroy",
       "A handle is destroyed or memory is freed twice, even if the first try failed."},
      {StaleHandle, "stale-handle", "A handle is used whose address now names another object."},
      {Leak, "leak", "An object is still alive when nothing should hold it."},
      {DestroyOrder, "destroy-order",
       "A context is destroyed before something that was made in it."},
      {DestroyInFlight, "destroy-in-flight",
       "A program or memory is destroyed under work that nobody has seen finish."},
      {AfterShutdown, "after-shutdown",
       "An offload call is made before start-up or after shutdown."},
      {CrossContext, "cross-context",
       "An object is used with another context or device than its own."},
      {DanglingCacheEntry, "dangling-cache-entry",
       "A cache entry outlives its program, image or context."},
      {ReadAfterUnload, "read-after-unload",
       "A library's memory is read after its unregistration returned."},
      {WrongKernel, "wrong-kernel", "A launch runs another image's code than it should, or none."},
      {LostSymbol, "lost-symbol", "A symbol is missing though a registered image has it."},
      {StaleSymbol, "stale-symbol", "A symbol is found though no registered image has it."},
      {RedundantBuild, "redundant-build",
       "A build, or a lookup that a warm launch does without, is repeated."},
      {Deadlock, "deadlock", "Every unfinished thread is waiting for another."},
      {Hang, "hang", "A step or a program does not end."},
      {Crash, "crash",
       "The process dies, or a sanitizer reports a memory error or undefined behaviour."},
      {DataRace, "data-race",
       "Two threads, work-items or commands access the same memory, at least one writes, and "
       "nothing orders them."},
      {Expectation, "expectation", "An `expect` line of the scenario does not hold."},
      {SpuriousError, "spurious-error", "A step fails that should work."},
      {MissedError, "missed-error",
       "A step works that should fail, or a failed assert reaches nobody."},
      {WrongArguments, "wrong-arguments",
       "A kernel gets other arguments than its launch and its image call for."},
      {WrongGlobal, "wrong-global",
       "A device global holds a value that no writes and kernels explain."},
      {EarlyRelease, "early-release",
       "A program or context is gone while something should hold it."},
      {NeedlessWait, "needless-wait",
       "A step waits for the device, though it is no wait and ends no context."},
      {LockHeld, "lock-held",
       "One of the runtime's locks is held across an offload call, a tool or user code."},
      {WrongOrder, "wrong-order",
       "Work runs twice, or before what it follows, or not by the end of a wait for it."},
      {WrongMemory, "wrong-memory",
       "An allocation or a buffer holds another value than its commands gave it."},
      {AfterFork, "after-fork",
       "A forked child calls its parent's driver, or gets no error from its parent's objects."},
      {WrongStatus, "wrong-status",
       "A searched program exits with a status that is not its normal one."},
      {UseAfterFree, "use-after-free",
       "The host's freed memory is read or written, or a lock in it is used."},
      {WrongAnswer, "wrong-answer",
       "A query about a context, an allocation, a bundle or a kernel gets a false answer."},
      {OutOfBounds, "out-of-bounds",
       "An access is outside its allocation, its device global, its local memory or its accessor's "
       "range."},
      {InaccessibleMemory, "inaccessible-memory",
       "A kernel touches the host's own memory or another context's, or the host touches a "
       "device's."},
      {UninitializedRead, "uninitialized-read",
       "A kernel reads device or local memory that nothing has written."},
      {DivergentBarrier, "divergent-barrier",
       "Only part of a group comes to a barrier or a group function."},
  });
  static_assert(table.size() == ruleCount(), "each rule needs a row");
  static_assert([] {
    for (std::size_t i = 0; i < table.size(); ++i)
      if (static_cast<std::size_t>(table[i].rule) != i)
        return false;
    return true;
  }());
  return table;
}

std::string_view id(Rule rule) { return rules()[static_cast<std::size_t>(rule)].id; }

} // namespace tenure::model
