// What `Offload` promises, and what the runtime builds on it, for the mock and liboffload alike.
#include "session.h"
#include "tenure/runtime.h"

#include <gtest/gtest.h>

#include <future>
#include <thread>

namespace tenure::hw {
namespace {

using Words = std::vector<unsigned>;
using Rules = std::vector<std::string>;

/// Holds a queue up until it is opened or destroyed, so a call that waits for the queue hangs.
class Gate {
public:
  Gate(Offload &offload, QueueHandle queue) {
    using Opening = std::future<void>;
    const auto hold = [](void *opening) {
      std::unique_ptr<Opening>(static_cast<Opening *>(opening))->wait();
    };
    ok(offload.launchHostFunction(queue, hold, new Opening(opened_.get_future())));
  }
  void open() { opened_.set_value(); }

private:
  std::promise<void> opened_;
};

class Contract : public testing::Test, public Session {
protected:
  Contract() : Session(Driver::underTest()) {}
  void TearDown() override { EXPECT_EQ(end(), Rules()); }

  const SymbolHandle add = kernel(program, "add");
  const SymbolHandle count = kernel(program, "count");
  unsigned *const word = words(MemoryKind::Device);
};

TEST_F(Contract, DevicesSayWhatTheyAreAndKeepTheirHandles) {
  const DeviceInfo info = offload.devices().value.at(0);
  EXPECT_EQ(info.handle, device);
  EXPECT_FALSE(info.name.empty());
  EXPECT_EQ(Target::named(info.target.name()), info.target);
  EXPECT_GE(info.facts.groupSize, 256U);
  EXPECT_GE(info.facts.memory, 1U << 30);
}

TEST_F(Contract, StartsAreCounted) {
  ok(offload.init());
  ok(offload.shutDown());
  EXPECT_EQ(read(counter(program).data()), 100);
}

TEST_F(Contract, OnlyAnImageForTheDeviceIsValid) {
  EXPECT_TRUE(check(offload.isValidBinary(device, image), "ask"));
  EXPECT_FALSE(check(offload.isValidBinary(device, std::string(200, 'x')), "ask"));
  // No device is a RISC-V one.
  std::string foreign = image;
  foreign.replace(0, 4, "\177ELF").replace(18, 2, "\xF3", 2);
  EXPECT_FALSE(offload.isValidBinary(device, foreign).value);
}

TEST_F(Contract, AProgramCopiesItsImageAndHasItsOwnGlobals) {
  std::string copy = image;
  const ProgramHandle second = check(offload.createProgram(context, device, copy), "build");
  std::ranges::fill(copy, 'x');
  ok(launch(queue, count, {}, word));
  ok(launch(queue, count, {}, word));
  ok(launch(queue, kernel(second, "count"), {}, word));
  EXPECT_EQ(read(word), 101);
  EXPECT_EQ(read(counter(program).data()), 102);
  ok(offload.destroyProgram(second));
}

TEST_F(Contract, ANameAlwaysGivesOneHandle) {
  EXPECT_EQ(kernel(program, "add"), add);
  EXPECT_NE(add, count);
}

TEST_F(Contract, AKernelSeesWhatIsWrittenToAGlobal) {
  const unsigned value = 7;
  ASSERT_EQ(counter(program).size(), sizeof value);
  ok(offload.copy(queue, counter(program).data(), &value, sizeof value, Direction::ToDevice));
  ok(launch(queue, count, {}, word));
  EXPECT_EQ(read(word), 8);
}

TEST_F(Contract, EveryWorkItemRunsOnce) {
  ok(launch(queue, add, {.groups = {2, 3, 5}, .groupSize = {7, 4, 2}}, word, 1U));
  EXPECT_EQ(read(word), 2 * 3 * 5 * 7 * 4 * 2);
}

TEST_F(Contract, ArgumentsAreLaidOutAsAStructAndCopiedAtTheLaunch) {
  const SymbolHandle mix = kernel(program, "mix");
  unsigned *from = words(MemoryKind::Host);
  *from = 1000;
  Gate gate(offload, queue);
  unsigned long big = 7UL << 32;
  ok(launch(queue, mix, {}, char{1}, word, short{2}, from, big));
  big = 0;
  gate.open();
  EXPECT_EQ(read(word), 1000 + 3 + 10 + 7 + big);
}

TEST_F(Contract, TheHostSeesHostAndSharedMemoryAfterAWait) {
  for (const MemoryKind kind : {MemoryKind::Host, MemoryKind::Shared}) {
    unsigned *memory = words(kind);
    *memory = 40;
    ok(launch(queue, add, {}, memory, 2U));
    ok(offload.syncQueue(queue));
    EXPECT_EQ(*memory, 42);
  }
}

TEST_F(Contract, FillsAndCopiesTouchTheirBytesAndNoOthers) {
  for (const std::size_t size : {1U, 2U, 3U, 4U, 8U, 12U, 16U}) {
    unsigned *first = words(MemoryKind::Device, 14);
    unsigned *second = words(MemoryKind::Device, 14);
    const auto pattern = std::as_bytes(std::span("abcdefghijklmnop", size));
    Words expected(14);
    Words found(14, 1);
    repeat(pattern, &expected[1], 48);
    ok(offload.fill(queue, first + 1, pattern, 48));
    ok(offload.copy(queue, second, first, 56, Direction::OnDevice));
    ok(offload.copy(queue, found.data(), second, 56, Direction::ToHost));
    ok(offload.syncQueue(queue));
    EXPECT_EQ(found, expected) << "with a pattern of " << size;
  }
}

TEST_F(Contract, ALargeFillRepeatsAPatternOfAnySizeFromAnyAddress) {
  // On a GPU it takes 4 MiB before a thread of the fill's kernel writes twice.
  const std::size_t room = Driver::isReal() ? 24U << 20 : 1U << 16;
  std::vector<std::byte> pattern(9001), expected(room), found(room);
  std::ranges::generate(pattern, [next = 0U]() mutable {
    return static_cast<std::byte>((next = (next * 1'103'515'245) + 12345) >> 24);
  });
  auto *const memory = reinterpret_cast<std::byte *>(words(MemoryKind::Device, room / 4));
  for (const std::size_t period : {3U, 5U, 8U, 12U, 16U, 24U, 64U, 65U, 1000U, 4096U, 9001U})
    for (const auto &[offset, count] : std::to_array<std::pair<std::size_t, std::size_t>>(
             {{0, (room - 200) / period}, {131, (room - 200) / period}, {7, 6}, {120, 1}})) {
      const auto bytes = std::span(pattern).subspan(pattern.size() - period);
      std::ranges::rotate(pattern, pattern.begin() + 1);
      repeat(bytes, &expected[offset], count * period);
      ok(offload.fill(queue, memory + offset, bytes, count * period));
      ok(offload.copy(queue, found.data(), memory, room, Direction::ToHost));
      ok(offload.syncQueue(queue));
      ASSERT_TRUE(found == expected) << count << " of " << period << " bytes at " << offset;
    }
}

TEST_F(Contract, AQueueRunsKernelsAndHostFunctionsInOrder) {
  unsigned *shared = words(MemoryKind::Host);
  for (int round = 0; round < 3; ++round) {
    ok(launch(queue, add, {}, shared, 1U));
    ok(offload.launchHostFunction(
        queue, [](void *at) { *static_cast<unsigned *>(at) *= 10; }, shared));
  }
  ok(offload.syncQueue(queue));
  EXPECT_EQ(*shared, 1110);
}

TEST_F(Contract, ACopyReadsHostMemoryInItsTurnIfThatIsAnAllocation) {
  const auto copied = [&](unsigned *from) {
    Gate gate(offload, queue);
    *from = 1;
    ok(offload.copy(queue, word, from, sizeof *from, Direction::ToDevice));
    *from = 2;
    gate.open();
    return read(word);
  };
  EXPECT_EQ(copied(words(MemoryKind::Host)), 2);
  unsigned plain = 0;
  RecordProperty("plain memory", copied(&plain) == 2 ? "read in its turn" : "read at the call");
}

TEST_F(Contract, AskingAQueueDoesNotWait) {
  EXPECT_TRUE(check(offload.queryQueue(queue), "ask"));
  Gate gate(offload, queue);
  EXPECT_FALSE(check(offload.queryQueue(queue), "ask"));
  gate.open();
  while (!check(offload.queryQueue(queue), "ask"))
    std::this_thread::yield();
}

TEST_F(Contract, AskingAnEventNeitherWaitsNorCoversLaterWork) {
  auto *events = sideInterfaceOf<OffloadEvents>(offload);
  ASSERT_NE(events, nullptr);
  ok(launch(queue, add, {}, word, 5U));
  const EventHandle early = check(offload.createEvent(queue), "record");
  Gate gate(offload, queue);
  const EventHandle late = check(offload.createEvent(queue), "record");
  while (!check(events->queryEvent(early), "ask"))
    std::this_thread::yield();
  EXPECT_FALSE(check(events->queryEvent(late), "ask"));
  gate.open();
  EXPECT_EQ(read(word), 5);
  EXPECT_TRUE(check(events->queryEvent(late), "ask"));
  ok(offload.destroyEvent(early));
  ok(offload.destroyEvent(late));
}

TEST_F(Contract, DestroyingAQueueNeitherWaitsNorCancelsAndItsEventLivesOn) {
  const QueueHandle other = newQueue();
  Gate gate(offload, other);
  ok(launch(other, add, {}, word, 5U));
  const EventHandle done = check(offload.createEvent(other), "record");
  ok(offload.destroyQueue(other));
  gate.open();
  ok(offload.syncEvent(done));
  ok(offload.destroyEvent(done));
  EXPECT_EQ(read(word), 5);
}

TEST_F(Contract, AnEventHoldsBackAnotherQueueEvenOnceItIsDestroyed) {
  const QueueHandle other = newQueue();
  Gate gate(offload, other);
  ok(launch(other, add, {}, word, 5U));
  const EventHandle done = check(offload.createEvent(other), "record");
  ok(offload.waitEvent(queue, done));
  ok(offload.destroyEvent(done));
  ok(launch(queue, count, {}, word));
  EXPECT_FALSE(check(offload.queryQueue(queue), "ask"));
  gate.open();
  EXPECT_EQ(read(word), 101);
  ok(offload.destroyQueue(other));
}

TEST_F(Contract, AnEventDoesNotCoverLaterWork) {
  const EventHandle early = check(offload.createEvent(queue), "record");
  Gate gate(offload, queue);
  ok(offload.syncEvent(early));
  gate.open();
  ok(offload.syncQueue(queue));
  ok(offload.destroyEvent(early));
}

// Straight to the driver, because the ledger's lock would space the calls out.
TEST_F(Contract, ThreadsThatBuildAtOnceEachGetTheirOwnKernel) {
  Offload &driver = *Driver::underTest().offload;
  const std::string name = kernelSymbol("count");
  constexpr int many = 12;
  const bool spins = Driver::isReal() && std::thread::hardware_concurrency() >= many;
  std::atomic<int> wrong = 0;
  std::atomic<int> arrived = 0;
  // liboffload's window is a few instructions wide, so the threads start each call together.
  const auto together = [&] {
    for (const int all = ((arrived++ / many) + 1) * many; arrived < all;)
      if (!spins)
        std::this_thread::yield();
  };
  const auto work = [&](unsigned *out) {
    const QueueHandle own = driver.createQueue(context, device).value;
    for (int round = 0; round < 400; ++round) {
      together();
      const ProgramHandle built = driver.createProgram(context, device, image).value;
      together();
      const SymbolHandle symbol = driver.getSymbol(built, name.c_str(), SymbolKind::Kernel).value;
      const bool ran =
          symbol &&
          driver.launchKernel(own, symbol, {.arguments = std::array{Argument::of(out)}}).ok() &&
          driver.syncQueue(own).ok();
      wrong += ran && *out == 101 ? 0 : 1;
      wrong += driver.destroyProgram(built).ok() ? 0 : 1;
    }
    wrong += driver.destroyQueue(own).ok() ? 0 : 1;
  };
  unsigned *const outs = words(MemoryKind::Host, many);
  std::vector<std::jthread> threads;
  for (unsigned *out = outs; out != outs + many; ++out)
    threads.emplace_back(work, out);
  threads.clear();
  EXPECT_EQ(wrong, 0);
}

TEST_F(Contract, ThreadsShareAQueueAndBuildAtOnce) {
  const auto work = [&] {
    for (int round = 0; round < 20; ++round) {
      const ProgramHandle own = newProgram();
      ok(launch(queue, kernel(own, "add"), {}, word, 1U));
      ok(launch(queue, add, {}, word, 100U));
      ok(offload.syncQueue(queue));
      ok(offload.destroyProgram(own));
    }
  };
  std::ignore = std::array{std::jthread(work), std::jthread(work), std::jthread(work)};
  EXPECT_EQ(read(word), 3 * 20 * 101);
}

TEST_F(Contract, CallsThatWouldBeUndefinedNeverReachTheDriver) {
  const ProgramHandle gone = newProgram();
  const SymbolHandle stale = kernel(gone, "add");
  ok(offload.destroyProgram(gone));
  ok(launch(queue, add, {}, word, 1U));
  below.clear();
  EXPECT_FALSE(launch(queue, stale, {}, word, 1U).ok());
  EXPECT_FALSE(offload.destroyProgram(gone).ok());
  EXPECT_FALSE(offload.destroyProgram(program).ok());
  EXPECT_FALSE(offload.free(context, {word}).ok());
  EXPECT_FALSE(offload.destroyContext(context).ok());
  EXPECT_EQ(below.calls().size(), 0);
  EXPECT_EQ(std::exchange(broken, {}),
            Rules({"use-after-destroy", "double-destroy", "destroy-in-flight", "destroy-in-flight",
                   "destroy-order"}));
}

class AtTheEdge : public Contract, public testing::WithParamInterface<Edge> {};

TEST_P(AtTheEdge, TheCallIsTakenOrRefusedAndTheDeviceGoesOn) {
  const Status status = GetParam().call(*this);
  EXPECT_EQ(status.ok(), GetParam().works) << status.details;
  ok(launch(queue, count, {}, word));
  EXPECT_EQ(read(word), 101);
}

INSTANTIATE_TEST_SUITE_P(, AtTheEdge, testing::ValuesIn(edges().begin(), edges().end()),
                         [](const auto &edge) { return edge.param.name; });

TEST_F(Contract, TheRuntimeLinksAcrossLibrariesAndKeepsGlobalsWithTheirProgram) {
  const Driver &driver = Driver::underTest();
  const auto library = [&](const executor::DeviceCode &which, DeviceImage described) {
    const std::string code = driver.code(which);
    described.target = driver.device.compileTarget;
    described.code = code;
    return writeContainer({std::string(which.name), {described}});
  };
  const std::string importer = library(
      importerCode(),
      {.kernels = {{kernelSymbol("call"), {}}}, .imports = {"scale"}, .globals = {"calls"}});
  const std::string doubler = library(doublerCode(), {.exports = {"scale"}});
  const std::string tripler = library(triplerCode(), {.exports = {"scale"}});
  Runtime runtime(std::shared_ptr<Offload>(&offload, [](Offload *) {}));
  for (const std::string *binary : {&importer, &doubler, &tripler})
    runtime.registerLibrary(binary->data(), binary->size());
  const Queue own = runtime.createContext(std::array{driver.index}).createQueue(driver.index);
  // The runtime has a context of its own, which cannot reach the session's device memory.
  unsigned *const result = words(MemoryKind::Host);
  const auto call = [&] {
    own.launch({.kernel = runtime.kernelId(kernelSymbol("call"))},
               {.arguments = std::array{Argument::of(result)}});
    own.wait();
    return *result;
  };
  try {
    EXPECT_EQ(call(), 2);
  } catch (const Error &error) {
    if (error.code() != Errc::ToolNotFound)
      throw;
    GTEST_SKIP() << error.what();
  }
  unsigned calls = 20;
  own.write({"calls"}, 0, std::as_bytes(std::span(&calls, 1)));
  EXPECT_EQ(call(), 42);
  own.read({"calls"}, 0, std::as_writable_bytes(std::span(&calls, 1)));
  own.wait();
  EXPECT_EQ(calls, 21);
  runtime.unregisterLibrary(doubler.data());
  EXPECT_EQ(call(), 3);
  runtime.unregisterLibrary(tripler.data());
  EXPECT_THROW(call(), Error);
}

} // namespace
} // namespace tenure::hw
