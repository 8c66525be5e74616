#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <string_view>

namespace tenure::model {

/// The rare situations that a search is meant to reach. Counting them shows that it does.
enum class Situation : std::uint8_t {
  ContextAtReusedAddress,
  ProgramAtReusedAddress,
  LibraryAtReusedAddress,
  HeapObjectAtReusedAddress,
  SecondOwnerOfName,
  NameTwiceInLibrary,
  NameOutlivesOwner,
  BestOfSeveralTargets,
  WarmLaunch,
  UnloadWithWorkInFlight,
  BusyQueueDropped,
  ContextEndsWithPrograms,
  StepRefused,
  RegistrationRefused,
  CallSiteOutlivesLibrary,
  IdOutlivesName,
  LinkedProgramLosesInput,
  DeviceLibraryOutlivesLibrary,
  KernelOutlivesLibrary,
  BundleBuiltAfterUnload,
  MixedOriginLink,
  FailureRemembered,
  RebuiltAfterEviction,
  AssertReported,
  GlobalChanged,
  ExitWithWorkInFlight,
  EventOutlivesQueue,
  QueueAwaitsWork,
  CallbackOnDroppedQueue,
  MemoryLeftUnderWork,
  MemoryFetched,
  ForkWithWorkInFlight,
  StepsOverlap,
  ThreadWaitsForBuild,
  FaultInjected,
  DeviceLost,
  Count
};

inline constexpr auto situationNames = std::to_array<std::string_view>({
    "context at a reused address",
    "program at a reused address",
    "library at a reused address",
    "heap object at a reused address",
    "second owner of a name",
    "name twice in one library",
    "name outlives an owner",
    "best of several targets",
    "warm launch",
    "unload with work in flight",
    "busy queue dropped",
    "context ends with programs",
    "step refused",
    "registration refused",
    "call site outlives its library",
    "id outlives its name",
    "linked program loses an input",
    "device library outlives a library",
    "kernel outlives its library",
    "bundle built after unload",
    "link of mixed origin",
    "failed build remembered",
    "rebuilt after eviction",
    "failed assert reported",
    "changed global read",
    "exit with work in flight",
    "event outlives its queue's handle",
    "queue awaits another's work",
    "callback on a dropped queue",
    "memory dropped under work",
    "known memory fetched",
    "fork with work in flight",
    "steps overlap",
    "thread waits for a build",
    "fault injected",
    "device lost",
});
static_assert(situationNames.size() == static_cast<std::size_t>(Situation::Count));

struct Situations {
  std::bitset<situationNames.size()> bits;

  void mark(Situation situation, bool reached = true) {
    if (reached)
      bits.set(static_cast<std::size_t>(situation));
  }
};

} // namespace tenure::model
