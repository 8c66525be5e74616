#pragma once

#include "kernels.h"
#include "tenure/mock/ledger.h"
#include "tenure/mock/mock.h"
#include "tenure/mock/recorder.h"

#include <algorithm>
#include <cstdlib>

namespace tenure::hw {

inline void ok(Status status) { check(status, "make a valid call"); }

/// A started offload layer, and which of its devices to use.
struct Driver {
  std::shared_ptr<Offload> offload;
  std::size_t index = 0;
  DeviceInfo device;

  static bool isReal() { return Settings::fromEnvironment().offload == "liboffload"; }

  /// Its version, as the bundle's `run` gives that.
  static std::string_view api() {
    const char *named = std::getenv("TENURE_HW_API");
    return named != nullptr ? named : "22";
  }

  /// liboffload if `TENURE_OFFLOAD` says so. Otherwise the mock, which then runs work on a thread
  /// of its own and reuses addresses at once.
  static const Driver &underTest() {
    static const Driver driver = [] {
      if (!isReal())
        return mock({}, Family::Nvidia);
      const std::shared_ptr<Offload> offload =
          startLiboffload(Settings::fromEnvironment().liboffload);
      return Driver{offload, 0, check(offload->devices(), "list the devices").at(0)};
    }();
    return driver;
  }

  static Driver mock(const mock::Mock::Options &options, Family family) {
    const std::shared_ptr<Offload> offload = mock::Mock::create(options);
    check(offload->init(), "start the mock");
    const std::vector<DeviceInfo> all = offload->devices().value;
    std::size_t index = 0;
    while (all.at(index).target.family() != family)
      ++index;
    return {offload, index, all[index]};
  }

  std::string code(const executor::DeviceCode &which) const {
    return which.get(device.compileTarget, Settings::fromEnvironment());
  }
};

/// A context with a queue and the contract's program, behind a ledger.
class Session {
public:
  explicit Session(const Driver &driver)
      : device(driver.device.handle), image(driver.code(contractCode())), below(*driver.offload) {
    check(offload.init(), "start");
    context = check(offload.createContext({&device, 1}), "make a context");
    queue = newQueue();
    program = newProgram();
  }

  /// Releases what the session made, and returns the rules that were broken.
  std::vector<std::string> end() {
    check(offload.syncQueue(queue), "wait");
    for (const MemoryHandle memory : kept_)
      check(offload.free(context, memory), "free");
    check(offload.destroyQueue(queue), "destroy the queue");
    check(offload.destroyProgram(program), "destroy the program");
    check(offload.destroyContext(context), "destroy the context");
    check(offload.shutDown(), "shut down");
    return broken;
  }

  QueueHandle newQueue() { return check(offload.createQueue(context, device), "make a queue"); }
  ProgramHandle newProgram() {
    return check(offload.createProgram(context, device, image), "build");
  }
  SymbolHandle kernel(ProgramHandle in, std::string_view name) {
    return check(offload.getSymbol(in, kernelSymbol(name).c_str(), SymbolKind::Kernel), "find");
  }
  std::span<std::byte> counter(ProgramHandle in) {
    return check(offload.globalStorage(
                     check(offload.getSymbol(in, "counter", SymbolKind::Global), "find a global")),
                 "locate a global");
  }

  /// Zeroed words, which last until the end.
  unsigned *words(MemoryKind kind, std::size_t count = 1) {
    const std::size_t size = count * sizeof(unsigned);
    void *memory =
        kept_.emplace_back(check(offload.allocate(context, device, kind, size), "allocate"))
            .address;
    check(offload.fill(queue, memory, std::array<std::byte, 4>{}, size), "fill");
    check(offload.syncQueue(queue), "wait");
    return static_cast<unsigned *>(memory);
  }

  /// Waits for the queue.
  unsigned read(const void *word) {
    unsigned value = 0;
    check(offload.copy(queue, &value, word, sizeof value, Direction::ToHost), "copy");
    check(offload.syncQueue(queue), "wait");
    return value;
  }

  template <class... Values>
  Status launch(QueueHandle on, SymbolHandle what, Launch shape, const Values &...values) {
    const std::array<Argument, sizeof...(Values)> arguments{Argument::of(values)...};
    shape.arguments = arguments;
    return offload.launchKernel(on, what, shape);
  }

  const DeviceHandle device;
  const std::string image;
  std::vector<std::string> broken;
  /// What reaches the driver.
  mock::Recorder below;
  mock::Ledger offload{below, [this](const model::Violation &violation) {
                         broken.emplace_back(id(violation.rule));
                       }};
  ContextHandle context;
  QueueHandle queue;
  ProgramHandle program;

private:
  std::vector<MemoryHandle> kept_;
};

/// A call at the edge of what is allowed, and whether every driver must take it.
struct Edge {
  const char *name;
  bool works;
  Status (*call)(Session &);
};
std::span<const Edge> edges();

} // namespace tenure::hw
