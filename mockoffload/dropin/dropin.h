// The mock behind liboffload's C API: what the versions' entry points share.
#pragma once

#include "liboffload/api.h"
#include "tenure/mock/mock.h"
#include "tenure/mock/process_mock.h"

#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <mutex>

// NOLINTBEGIN(readability-identifier-naming): the header's handles point to these.
struct ol_platform_impl_t {
  std::string name;
  ol_platform_backend_t backend;
  /// Whether the first `olInit` has asked for it.
  bool selected = true;
};

struct ol_device_impl_t {
  /// The host has the first GPU's handle, which serves for its memory and its copies.
  tenure::DeviceInfo info;
  ol_platform_handle_t platform;
  /// For the calls that name no context.
  ol_context_handle_t own = nullptr;
  struct Range {
    const char *end;
    std::size_t users;
  };
  /// The host's memory that is registered with it, by where each range starts.
  std::map<const char *, Range> registered = {};

  bool isHost() const { return platform->backend == OL_PLATFORM_BACKEND_HOST; }
};
// NOLINTEND(readability-identifier-naming)

namespace tenure::dropin {

namespace trunk = liboffload::trunk;
using liboffload::Api;

/// Which version this library is.
extern const Api api;

/// What liboffload tells of its objects and `Offload` does not. Handles are the mock's own.
struct ObjectInfo {
  /// Where a queue or a program was made.
  struct Place {
    ol_context_handle_t context;
    ol_device_handle_t device;
  };
  struct Event {
    ol_queue_handle_t queue;
    ol_device_handle_t device;
    bool profiled;
    /// When its work completed; zero until then.
    std::shared_ptr<std::atomic<std::chrono::nanoseconds>> reached;
  };
  struct Symbol {
    std::string name;
    ol_symbol_kind_t kind;
    Place place;
  };
  struct Memory {
    ol_context_handle_t context;
    ol_device_handle_t device;
    ol_alloc_type_t type;
    void *start;
    std::size_t size;
    MemoryHandle block;
  };

  std::mutex mutex;
  std::atomic<std::size_t> inits = 0;
  /// These two stay where they are once they are filled.
  std::deque<ol_platform_impl_t> platforms;
  std::deque<ol_device_impl_t> devices;
  std::map<const void *, std::vector<ol_device_handle_t>> contexts;
  std::map<const void *, Place> queues, programs;
  std::map<const void *, Event> events;
  std::map<const void *, Symbol> symbols;
  std::map<const void *, Memory> memory;
  /// While a subject is searched, this replaces the process's mock. It has a ledger in it.
  Offload *served = nullptr;

  void clear() {
    contexts.clear();
    queues.clear();
    programs.clear();
    events.clear();
    symbols.clear();
    memory.clear();
    for (ol_device_impl_t &device : devices)
      device.registered.clear();
  }
};

/// Never destroyed.
ObjectInfo &records();
Offload &mock();

/// Throws the `ol_result_t` that the entry point then returns. The code is LLVM 22's.
[[noreturn]] void refuse(ol_errc_t code, std::string_view details);
[[noreturn]] inline void unknownQuery() { refuse(OL_ERRC_INVALID_ENUMERATION, "no such query"); }
void require(Status status);

template <class T> T require(Result<T> result) {
  require(result.status);
  return std::move(result.value);
}

template <class T> T *handle(T *given) {
  if (given == nullptr)
    refuse(OL_ERRC_INVALID_NULL_HANDLE, "a handle is null");
  return given;
}

template <class T> T *pointer(T *given) {
  if (given == nullptr)
    refuse(OL_ERRC_INVALID_NULL_POINTER, "a pointer is null");
  return given;
}

template <class Record>
Record lookUp(const std::map<const void *, Record> &table, const void *key) {
  const std::scoped_lock lock(records().mutex);
  const auto found = table.find(handle(key));
  if (found == table.end())
    refuse(OL_ERRC_INVALID_ARGUMENT, "no such object");
  return found->second;
}

template <class Record> void forget(std::map<const void *, Record> &table, const void *key) {
  handle(key);
  const std::scoped_lock lock(records().mutex);
  if (records().served == nullptr) // Or a later use would not reach its ledger.
    table.erase(key);
}

/// The allocation that `address` points into, if `context` is null or its own.
std::optional<ObjectInfo::Memory> findAllocationAt(ol_context_handle_t context,
                                                   const void *address);

/// Lists only the platforms of `backends` and the host's, unless that is empty.
void start(std::span<const ol_platform_backend_t> backends);
void forEachDevice(const std::function<bool(ol_device_handle_t)> &visit);
/// For the versions without contexts.
ol_context_handle_t ownContext(ol_device_handle_t device);
/// Refuses a symbol that is no kernel.
ObjectInfo::Symbol kernelOf(ol_symbol_handle_t kernel);
bool isValidBinary(ol_device_handle_t device, const char *image, std::size_t size);
ol_context_handle_t createContext(std::span<const ol_device_handle_t> devices);
ol_queue_handle_t createQueue(ol_context_handle_t context, ol_device_handle_t device);
ol_program_handle_t createProgram(ol_context_handle_t context, ol_device_handle_t device,
                                  const void *image, std::size_t size);
ol_event_handle_t createEvent(ol_queue_handle_t queue, bool profiled);
void *allocate(ol_context_handle_t context, ol_device_handle_t device, ol_alloc_type_t type,
               std::size_t size, std::size_t alignment = 1);
void release(ol_context_handle_t context, void *address);
void launch(ol_queue_handle_t queue, ol_device_handle_t device, ol_symbol_handle_t kernel,
            std::span<const Argument> arguments, const ol_kernel_launch_size_args_t *size);

/// The bytes that answer a query.
using Answer = std::string;

template <class T> Answer bytesOf(const T &value) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): some answers are handles.
  return {reinterpret_cast<const char *>(&value), sizeof(T)};
}

Answer memoryInfo(ol_context_handle_t context, const void *address, std::uint32_t what);
void deliver(const Answer &answer, std::size_t size, void *value);

/// Runs the body of an entry point, and gives its result.
template <class Body> ol_result_t enter(const Body &body, bool started = true) noexcept {
  static constexpr ol_error_struct_t noMemory{OL_ERRC_OUT_OF_RESOURCES,
                                              "the host is out of memory"};
  try {
    if (started && records().inits == 0)
      refuse(OL_ERRC_UNINITIALIZED, "liboffload is not initialized");
    // One start is the search's own. If no other is left, even a call that needs nothing of the
    // mock goes to the search, which reports it.
    const bool tooLate = started && records().served != nullptr && records().inits == 1;
    body();
    if (tooLate)
      require(mock().devices());
    return OL_SUCCESS;
  } catch (std::reference_wrapper<const ol_error_struct_t> error) {
    return &error.get();
  } catch (const std::bad_alloc &) {
    return &noMemory;
  }
}

} // namespace tenure::dropin

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarators.
/// An entry point that needs the library started.
#define TENURE_ENTRY(Name, Parameters, ...)                                                        \
  TENURE_OL_EXPORT(Name, Parameters) {                                                             \
    return enter([&] { __VA_ARGS__; });                                                            \
  }

/// A query and its `Size` twin. The arguments after `Answered` are the parameters that it uses.
#define TENURE_QUERY(Name, Answered, ...)                                                          \
  TENURE_ENTRY(Name, (__VA_ARGS__, std::uint32_t what, std::size_t size, void *value),             \
               deliver(Answered, size, value))                                                     \
  TENURE_ENTRY(Name##Size, (__VA_ARGS__, std::uint32_t what, std::size_t *size),                   \
               *pointer(size) = (Answered).size())
// NOLINTEND(bugprone-macro-parentheses)
