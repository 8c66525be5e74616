// What the executor saw, in terms that fit any runtime.
#pragma once

#include "tenure/models/devices.h"
#include "tenure/models/script.h"

#include <bitset>

namespace tenure::model {

enum class Outcome : std::uint8_t {
  /// It was not tried, because something that it uses was never made.
  Skipped,
  Done,
  /// Refused because no image has the symbol and suits the device.
  NotFound,
  AssertFailed,
  Refused,
};

/// What the error of a failed step names.
enum class Cause : std::uint8_t {
  Other,
  /// A failure that the step itself was given: an injected one, or a full device.
  Fault,
  DeviceLost,
  ShutDown,
};

/// Bit N stands for `devices[N]`.
using DeviceSet = std::bitset<devices.size()>;

/// How the driver answered a step's last attempt to create a program.
enum class BuildResult : std::uint8_t { NotTried, Built, Rejected, Unexplained, OutOfResources };

/// What has become of a host callback so far.
struct CallbackRecord {
  std::uint8_t runs = 0;
  /// It ran before the kernel or callback ahead of it in its queue.
  bool early = false;
  /// Every copy of the function has been destroyed.
  bool released = false;
  /// The last was destroyed inside the driver, where a destructor may not call it.
  bool releasedByDriver = false;
};

/// What has become of a host task or a transfer so far. Times are 0 until then.
struct CommandRecord {
  /// Both of a transfer's are the time at which it was first seen to be done.
  std::uint64_t started = 0, ended = 0;
  /// When a task's function was destroyed. Of a queue: when the scenario let go of its context.
  std::uint64_t released = 0;
  std::uint8_t runs = 0;
  /// How often a handler has been given its error.
  std::uint8_t deliveries = 0;
  bool open = false;
  /// Of a transfer: the driver calls its work complete as soon as that is seen to be done.
  bool seenOnDevice = false;
  /// Of a queue: how many errors its handler has been given that no task threw.
  std::uint32_t errors = 0;
};

/// What stands for a cell whose words differ.
inline constexpr std::uint32_t tornCell = UINT32_MAX;

/// What has been seen of a buffer, or through an accessor.
struct BufferRecord {
  /// The cells that an accessor found, once it has; or those of a buffer's destination at its end.
  std::vector<std::uint32_t> found;
  /// How many of the allocations that the step's accessors made on devices are alive.
  std::uint32_t allocations = 0;
  /// When the last handle to a buffer had gone, and in which step if on a scenario's thread.
  std::uint64_t ended = 0;
  Index endedIn = none;
  /// Its destination had changed by its end; and it has changed at a time when it may not.
  bool changed = false, touched = false;
  bool constantChanged = false;
  /// The host's memory that the step gave to the subject. A device may write it after the step.
  std::vector<std::uint32_t> memory;
};

/// What happened in one step.
struct Observation {
  Outcome outcome = Outcome::Skipped;
  /// Of the wait that a `wait`, `write`, `read` or `fetch` ends with.
  Outcome waitOutcome = Outcome::Skipped;
  std::string error;
  Cause cause = Cause::Other;
  /// On a clock that all threads share.
  std::uint64_t began = 0, ended = 0;

  /// Failures that were injected: all; those that hit a call, and not the heap; and of those, the
  /// ones that hit the creation of a program, a wait and a poll.
  std::uint32_t faults = 0, callFaults = 0, buildFaults = 0, waitFaults = 0, pollFaults = 0;
  /// By its end.
  DeviceSet lostDevices;
  /// The contexts in which it destroyed something under work whose only wait had failed.
  std::vector<Index> releasedOnFailedWait;
  std::uint32_t buildAttempts = 0;
  BuildResult build = BuildResult::NotTried;
  /// A build found the device full.
  bool deviceFull = false;
  /// Calls that a warm launch does without: `isValidBinary`, `getSymbol`, `createEvent`.
  std::uint32_t coldCalls = 0;
  std::uint32_t waits = 0;
  /// How often it asked the driver whether work was complete, and how often it was told no.
  std::uint32_t polls = 0, busyPolls = 0;
  /// It was told that a whole queue was.
  bool sawQueueEmpty = false;
  /// How many pieces of work the driver accepted.
  std::uint32_t enqueues = 0;
  /// How many programs and allocations the step's context had freed by its end.
  std::uint64_t frees = 0;

  /// Of a `poll`: the event has finished. Of a `free`: the subject was asked, and kept the memory.
  bool answer = false;
  /// Of an `inspect` of an unbuilt bundle, if the subject can say.
  std::optional<bool> linkable;
  /// Of an `inspect` or a `list`: the kernels that were named, sorted. `none` is an unknown name.
  std::vector<Index> kernels;
  /// Of a `list`: the lines about the names that several libraries define, as scenarios spell them.
  std::optional<std::vector<std::string>> sharedNames;
  /// Of a `default`: the context's identity, if the subject got that far. Else 0.
  std::uint64_t identity = 0;
  /// What the subject answered or accepted that is wrong in any state, if anything.
  std::string objection;

  /// The device writes these, some time after the step.
  ProbeResult result;
  std::uint32_t value = 0;
  /// What a `fetch` got. A pageable allocation is these bytes of the step that made it.
  Words words{};
  CallbackRecord callback;
  CommandRecord command;
  BufferRecord buffer;
  /// The times in the step at which no thread could go on, until the gates were opened.
  std::vector<std::uint64_t> stalls;
  /// Failures that were injected meanwhile on the subject's own threads; and those that hit a call.
  std::uint32_t workerFaults = 0, workerCallFaults = 0;

  /// Of a launch or a `call`.
  bool hasRun() const { return result.image != 0 || callback.runs != 0; }

  bool heapFailed() const { return faults > callFaults; }
  /// On any thread. A thread that cannot be started counts.
  bool ranOutOfMemory() const { return heapFailed() || workerFaults > workerCallFaults; }
  bool waitFailed() const {
    return waitOutcome != Outcome::Skipped && waitOutcome != Outcome::Done;
  }
  /// Whether the last build failed in a way that may be temporary.
  bool buildMayPass() const {
    return build == BuildResult::Unexplained || build == BuildResult::OutOfResources;
  }
  bool mayHaveEvicted() const { return buildAttempts > 1 || buildMayPass(); }
};

/// What a program cache has done so far.
struct CacheCounts {
  std::uint64_t builds = 0, failures = 0, reuses = 0;
  bool operator==(const CacheCounts &) const = default;
};

/// What was alive between two steps.
struct LiveObjects {
  /// In the offload layer. Nothing outlives its context, so any other leak shows as one of these.
  std::size_t programs = 0, nativeContexts = 0;
  /// How many errors the subject has reported with no caller to throw to.
  std::size_t reports = 0;
  /// From the snapshot of a subject that claims `listsObjects`: how many images define each of the
  /// script's symbols, and the libraries and contexts that it lists, sorted.
  std::vector<std::size_t> definitions;
  std::vector<Index> libraries, contexts;
  /// From the same snapshot, if it has them: its counters, and how many entries its kernels cache.
  std::optional<CacheCounts> cache;
  std::optional<std::size_t> warmKernels;
};

} // namespace tenure::model
