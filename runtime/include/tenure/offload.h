#pragma once

#include "tenure/error.h"
#include "tenure/target.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace tenure {

enum class HandleKind : std::uint8_t { Device, Context, Program, Symbol, Queue, Event, Memory };

TENURE_API std::string_view name(HandleKind kind);

/// A name for an object of the offload layer. It owns nothing, and the address may be given to
/// another object as soon as this one is destroyed.
template <HandleKind Kind> struct Handle {
  static constexpr HandleKind kind = Kind;
  void *address = nullptr;

  explicit operator bool() const { return address != nullptr; }
  friend bool operator==(Handle, Handle) = default;
};

using DeviceHandle = Handle<HandleKind::Device>;
using ContextHandle = Handle<HandleKind::Context>;
using ProgramHandle = Handle<HandleKind::Program>;
using SymbolHandle = Handle<HandleKind::Symbol>;
using QueueHandle = Handle<HandleKind::Queue>;
using EventHandle = Handle<HandleKind::Event>;
using MemoryHandle = Handle<HandleKind::Memory>;

/// What a device says of itself. What it does not say is zero or empty.
struct DeviceFacts {
  std::string vendor, driverVersion;
  std::uint32_t vendorId = 0, computeUnits = 0, megahertz = 0;
  /// The most work-items in a group: in all, and along each axis.
  std::uint32_t groupSize = 0;
  std::array<std::uint32_t, 3> groupSizes{};
  std::uint32_t subGroupSize = 0;
  /// In bytes.
  std::uint64_t memory = 0, largestAllocation = 0, localMemory = 0;
};

struct DeviceInfo {
  DeviceHandle handle;
  std::string name;
  /// Devices can share a context only if their platforms are equal.
  std::string platform;
  /// The device's own instruction set. `arch` is empty if the driver does not tell.
  Target target;
  /// What to compile for at run time: `target`, except on a device that only poses as that.
  Target compileTarget;
  DeviceFacts facts;
};

enum class SymbolKind : std::uint8_t { Kernel, Global };
enum class MemoryKind : std::uint8_t { Host, Device, Shared };
enum class Direction : std::uint8_t { ToDevice, ToHost, OnDevice };

/// One kernel argument. The bytes are copied before the launch call returns.
struct Argument {
  const void *data;
  std::size_t size;
  std::size_t alignment;

  template <class T> static Argument of(const T &value) {
    return {static_cast<const void *>(&value), sizeof(T), alignof(T)};
  }
};

/// The arguments laid out as the fields of one struct, which is how kernels receive them.
TENURE_API std::vector<std::byte> pack(std::span<const Argument> arguments);

/// What `Offload::fill` does, in the host's memory.
inline void repeat(std::span<const std::byte> pattern, void *to, std::size_t size) {
  auto *bytes = static_cast<std::byte *>(to);
  std::copy_n(pattern.begin(), std::min(size, pattern.size()), bytes);
  for (std::size_t done = pattern.size(); done < size; done *= 2)
    std::copy_n(bytes, std::min(done, size - done), bytes + done);
}

struct Launch {
  std::span<const Argument> arguments;
  std::array<std::uint32_t, 3> groups{1, 1, 1};
  std::array<std::uint32_t, 3> groupSize{1, 1, 1};
  /// In bytes. Level Zero takes none, so a `Queue` gives a SPIR-V device 0, and its code has a
  /// fixed array (tenure/work_item.h).
  std::size_t localMemory = 0;
};

using HostFunction = void (*)(void *data);

/// What the runtime asks of a driver: liboffload's calls, with the contexts of LLVM's trunk.
///
/// Every method may be called from any thread. Nothing is reference-counted but `init`. Queues,
/// programs, events and memory must go before their context, and programs and memory after the
/// work that uses them. A handle whose destroy call failed must not be used or destroyed again.
class TENURE_API Offload {
public:
  Offload() = default;
  Offload(const Offload &) = delete;
  Offload &operator=(const Offload &) = delete;
  virtual ~Offload() = default;

  virtual Status init() = 0;
  virtual Status shutDown() = 0;
  /// The devices that can run code. Their handles last until the last `shutDown`.
  virtual Result<std::vector<DeviceInfo>> devices() = 0;

  virtual Result<ContextHandle> createContext(std::span<const DeviceHandle> devices) = 0;
  virtual Status destroyContext(ContextHandle context) = 0;

  virtual Result<bool> isValidBinary(DeviceHandle device, std::string_view image) = 0;
  /// Copies `image`.
  virtual Result<ProgramHandle> createProgram(ContextHandle context, DeviceHandle device,
                                              std::string_view image) = 0;
  virtual Status destroyProgram(ProgramHandle program) = 0;
  /// The symbol belongs to `program` and dies with it.
  virtual Result<SymbolHandle> getSymbol(ProgramHandle program, const char *name,
                                         SymbolKind kind) = 0;
  /// Where a global is, in the device's address space.
  virtual Result<std::span<std::byte>> globalStorage(SymbolHandle global) = 0;

  /// A queue runs its work in order.
  virtual Result<QueueHandle> createQueue(ContextHandle context, DeviceHandle device) = 0;
  /// Neither waits for the queue's work nor cancels it.
  virtual Status destroyQueue(QueueHandle queue) = 0;
  virtual Status syncQueue(QueueHandle queue) = 0;
  /// Whether all of the queue's work is complete. Does not block.
  virtual Result<bool> queryQueue(QueueHandle queue) = 0;

  /// An event that completes with the work queued so far. It may outlive the queue.
  virtual Result<EventHandle> createEvent(QueueHandle queue) = 0;
  virtual Status destroyEvent(EventHandle event) = 0;
  virtual Status syncEvent(EventHandle event) = 0;
  /// Holds back the later work of `queue` until `event` is complete.
  virtual Status waitEvent(QueueHandle queue, EventHandle event) = 0;

  virtual Result<MemoryHandle> allocate(ContextHandle context, DeviceHandle device, MemoryKind kind,
                                        std::size_t size) = 0;
  virtual Status free(ContextHandle context, MemoryHandle memory) = 0;
  /// A source in the host's own memory may be read before the call returns, ahead of earlier work.
  virtual Status copy(QueueHandle queue, void *to, const void *from, std::size_t size,
                      Direction direction) = 0;
  /// Repeats `pattern`, which is copied, over `size` bytes: a multiple of its own size.
  /// Drivers fill with a pattern of 1, 2 or 4 bytes by words, and may need `to` aligned to 4.
  virtual Status fill(QueueHandle queue, void *to, std::span<const std::byte> pattern,
                      std::size_t size) = 0;

  virtual Status launchKernel(QueueHandle queue, SymbolHandle kernel, const Launch &launch) = 0;
  /// `function` may run on another thread, and must not call the `Offload`.
  virtual Status launchHostFunction(QueueHandle queue, HostFunction function, void *data) = 0;
};

/// A call that an `Offload` may offer by deriving from this too, for the reason given at
/// `OffloadQueries`. Without it, an event is seen to be complete only when its whole queue is.
class TENURE_API OffloadEvents {
public:
  /// Whether `event` is complete. Does not block. The event's queue must still exist.
  virtual Result<bool> queryEvent(EventHandle event) = 0;

protected:
  ~OffloadEvents() = default;
};

/// Not public. The base of tenure's own implementations of `Offload`. A method that is added to
/// `Offload` gets a default there, so that users' implementations still compile. It is declared
/// again here with `override = 0`, so that none of tenure's can leave it out.
template <class Base> class CompleteOffload : public Base, public OffloadEvents {};

/// Further questions, which an `Offload` may answer by deriving from this too. They are apart
/// because a binary that was compiled with its own `Offload` has no room in its virtual table for
/// more. `Unsupported`, the default, means that the driver does not say.
class TENURE_API OffloadQueries {
public:
  virtual Result<bool> hasDoubles(DeviceHandle /*device*/) { return Status{Errc::Unsupported}; }
  /// A number of work-items that a group of `kernel` can have, and as many as the driver can tell.
  virtual Result<std::size_t> largestGroup(DeviceHandle /*device*/, SymbolHandle /*kernel*/) {
    return Status{Errc::Unsupported};
  }

protected:
  ~OffloadQueries() = default;
};

#ifdef __cpp_rtti
/// Not public. The `OffloadQueries` or `OffloadEvents` of `offload`, or null.
template <class Interface> Interface *sideInterfaceOf(Offload &offload) {
  // A class that was compiled with -fno-rtti has null before its virtual table, where the Itanium
  // C++ ABI puts the type information that `dynamic_cast` reads.
  const void *const *table = nullptr;
  __builtin_memcpy(static_cast<void *>(&table), static_cast<const void *>(&offload),
                   sizeof(void *));
  return table[-1] != nullptr ? dynamic_cast<Interface *>(&offload) : nullptr;
}
#endif

/// Opens and initialises liboffload: the file `path`, of LLVM 22, 23 or trunk, or if that is empty
/// the oldest of those that the system has. Throws `Unavailable`, saying which, if the library or a
/// GPU is missing, and `Unsupported` for any other version.
TENURE_API std::shared_ptr<Offload> startLiboffload(const std::string &path);

} // namespace tenure

/// What an offload plugin defines. The object is never deleted.
extern "C" TENURE_API tenure::Offload *tenureOpenOffload();
