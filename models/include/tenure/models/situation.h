#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <string_view>

namespace tenure::model {

/// The rare situations that a search is meant to reach. Counting them shows that it does.
#define TENURE_SITUATIONS(ROW)                                                                     \
  ROW(ContextAtReusedAddress, "context at a reused address")                                       \
  ROW(ProgramAtReusedAddress, "program at a reused address")                                       \
  ROW(LibraryAtReusedAddress, "library at a reused address")                                       \
  ROW(HeapObjectAtReusedAddress, "heap object at a reused address")                                \
  ROW(SecondOwnerOfName, "second owner of a name")                                                 \
  ROW(NameTwiceInLibrary, "name twice in one library")                                             \
  ROW(NameOutlivesOwner, "name outlives an owner")                                                 \
  ROW(BestOfSeveralTargets, "best of several targets")                                             \
  ROW(WarmLaunch, "warm launch")                                                                   \
  ROW(UnloadWithWorkInFlight, "unload with work in flight")                                        \
  ROW(BusyQueueDropped, "busy queue dropped")                                                      \
  ROW(ContextEndsWithPrograms, "context ends with programs")                                       \
  ROW(StepRefused, "step refused")                                                                 \
  ROW(RegistrationRefused, "registration refused")                                                 \
  ROW(CallSiteOutlivesLibrary, "call site outlives its library")                                   \
  ROW(IdOutlivesName, "id outlives its name")                                                      \
  ROW(LinkedProgramLosesInput, "linked program loses an input")                                    \
  ROW(DeviceLibraryOutlivesLibrary, "device library outlives a library")                           \
  ROW(KernelOutlivesLibrary, "kernel outlives its library")                                        \
  ROW(BundleBuiltAfterUnload, "bundle built after unload")                                         \
  ROW(MixedOriginLink, "link of mixed origin")                                                     \
  ROW(FailureRemembered, "failed build remembered")                                                \
  ROW(RebuiltAfterEviction, "rebuilt after eviction")                                              \
  ROW(AssertReported, "failed assert reported")                                                    \
  ROW(GlobalChanged, "changed global read")                                                        \
  ROW(ExitWithWorkInFlight, "exit with work in flight")                                            \
  ROW(EventOutlivesQueue, "event outlives its queue's handle")                                     \
  ROW(QueueAwaitsWork, "queue awaits another's work")                                              \
  ROW(CallbackOnDroppedQueue, "callback on a dropped queue")                                       \
  ROW(MemoryLeftUnderWork, "memory dropped under work")                                            \
  ROW(MemoryFetched, "known memory fetched")                                                       \
  ROW(ForkWithWorkInFlight, "fork with work in flight")                                            \
  ROW(StepsOverlap, "steps overlap")                                                               \
  ROW(ThreadWaitsForBuild, "thread waits for a build")                                             \
  ROW(FaultInjected, "fault injected")                                                             \
  ROW(DeviceLost, "device lost")                                                                   \
  ROW(ValueCheckedAfterFault, "value checked after a fault")                                       \
  ROW(BadImagePassedOver, "bad image passed over")                                                 \
  ROW(DefaultContextShared, "default context shared")                                              \
  ROW(KernelOutputFetched, "kernel's output fetched")                                              \
  ROW(CopyFromPageableMemory, "copy from pageable memory")                                         \
  ROW(ManyNames, "more than 32 names registered")

#define TENURE_ENUMERATOR(enumerator, name) enumerator,
#define TENURE_NAME(enumerator, name) name,
enum class Situation : std::uint8_t { TENURE_SITUATIONS(TENURE_ENUMERATOR) };
inline constexpr auto situationNames =
    std::to_array<std::string_view>({TENURE_SITUATIONS(TENURE_NAME)});
#undef TENURE_NAME
#undef TENURE_ENUMERATOR

struct Situations {
  std::bitset<situationNames.size()> bits;

  void mark(Situation situation, bool reached = true) {
    if (reached)
      bits.set(static_cast<std::size_t>(situation));
  }
};

} // namespace tenure::model
