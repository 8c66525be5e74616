// Random valid sequences of calls must give the same results on the driver under test as on the
// mock at its most unlike a driver: with no reuse, and no work done until it is waited for.
#include "session.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <deque>

namespace tenure::hw {
namespace {

/// What to do, and numbers that pick among whatever is alive. So every list of them is valid.
using Move = std::array<std::uint8_t, 4>;

class Player : Session {
public:
  explicit Player(const Driver &driver) : Session(driver) {}

  /// Everything that the host could see.
  std::vector<std::string> play(std::span<const Move> moves) {
    for (const Move &move : moves) {
      if (lanes_.empty())
        lanes_.push_back(std::make_shared<Lane>(newQueue()));
      if (programs_.empty())
        programs_.push_back({.program = newProgram()});
      if (buffers_.empty())
        allocate(lanes_.front(), move[1]);
      if (move[0] % 3 == 0)
        manage(move);
      else
        submit(move);
    }
    while (!buffers_.empty())
      release(buffers_, 0);
    while (!programs_.empty())
      release(programs_, 0);
    while (!lanes_.empty())
      closeLane(0);
    for (const EventHandle event : events_) {
      ok(offload.syncEvent(event));
      ok(offload.destroyEvent(event));
    }
    for (const Sight &sight : sights_)
      told_.push_back(fmt::format("{}", fmt::join(sight.words, " ")));
    for (const std::string &rule : end())
      ADD_FAILURE() << "the sequence breaks " << rule;
    return told_;
  }

private:
  static constexpr std::size_t bufferWords = 12;
  struct Lane {
    QueueHandle queue;
    /// Of its end, once the queue is gone.
    EventHandle last;
  };
  using LaneRef = std::shared_ptr<Lane>;
  /// A buffer, or a program with its global.
  struct Thing {
    unsigned *words = nullptr;
    MemoryKind kind{};
    ProgramHandle program;
    LaneRef usedBy;
  };
  struct Sight {
    std::array<unsigned, bufferWords> words{};
    const unsigned *from = nullptr;
  };

  template <class T> static T &pick(std::vector<T> &all, unsigned n) { return all[n % all.size()]; }

  EventHandle endOf(const Lane &lane) {
    return lane.queue ? events_.emplace_back(check(offload.createEvent(lane.queue), "record"))
                      : lane.last;
  }

  /// Orders `lane` after whichever used `thing` last, so that no result depends on timing.
  Thing &use(Thing &thing, const LaneRef &lane) {
    if (thing.usedBy && thing.usedBy != lane)
      ok(offload.waitEvent(lane->queue, endOf(*thing.usedBy)));
    thing.usedBy = lane;
    return thing;
  }

  void allocate(const LaneRef &lane, unsigned n) {
    const auto kind = static_cast<MemoryKind>(n % 3);
    const std::size_t size = bufferWords * sizeof(unsigned);
    void *memory =
        check(offload.allocate(context, device, kind, size << (n / 32)), "allocate").address;
    ok(offload.fill(lane->queue, memory, std::as_bytes(std::span(&n, 1)), size));
    buffers_.push_back({static_cast<unsigned *>(memory), kind, {}, lane});
  }

  void release(std::vector<Thing> &things, unsigned n) {
    const Thing thing = pick(things, n);
    things.erase(things.begin() + n % std::ssize(things));
    if (thing.usedBy)
      ok(offload.syncEvent(endOf(*thing.usedBy)));
    told_.push_back(std::to_string(
        read(thing.program ? static_cast<void *>(counter(thing.program).data()) : thing.words)));
    ok(thing.program ? offload.destroyProgram(thing.program)
                     : offload.free(context, {thing.words}));
  }

  void closeLane(unsigned n) {
    const LaneRef lane = pick(lanes_, n);
    std::erase(lanes_, lane);
    lane->last = endOf(*lane);
    ok(offload.destroyQueue(std::exchange(lane->queue, {})));
  }

  void manage(const Move &move) {
    const auto [what, a, b, c] = move;
    switch (what / 3 % 9) {
    case 0:
      return lanes_.push_back(std::make_shared<Lane>(newQueue()));
    case 1:
      return closeLane(a);
    case 2:
      return programs_.push_back({.program = newProgram()});
    case 3:
      return release(programs_, a);
    case 4:
      return allocate(pick(lanes_, a), b);
    case 5:
      return release(buffers_, a);
    case 6:
      ok(offload.syncQueue(pick(lanes_, a)->queue));
      return told_.push_back(fmt::format("{}", offload.queryQueue(pick(lanes_, a)->queue).value));
    default:
      const Edge &edge = edges()[c % edges().size()];
      told_.push_back(fmt::format("{}: {}", edge.name, name(edge.call(*this).code)));
    }
  }

  void submit(const Move &move) {
    const auto [what, a, b, c] = move;
    const LaneRef lane = pick(lanes_, a);
    const QueueHandle on = lane->queue;
    const Thing &to = use(pick(buffers_, b), lane);
    const auto code = [&] { return use(pick(programs_, a / 8U), lane).program; };
    unsigned *word = to.words + (c % bufferWords);
    const bool onHost = to.kind == MemoryKind::Host;
    switch (what / 3 % 8) {
    case 0:
      return ok(
          launch(on, kernel(code(), "add"),
                 {.groups = {1U + (b % 3), 1, 1U + (c % 2)}, .groupSize = {1U + (c % 40), 2, 1}},
                 word, unsigned{a}));
    case 1:
      return ok(launch(on, kernel(code(), "count"), {}, word));
    case 2:
      return ok(launch(on, kernel(code(), "mix"), {}, static_cast<char>(a / 2), word, short{b},
                       use(pick(buffers_, c / 4U), lane).words, std::uint64_t{c} << 32));
    case 3:
      return ok(offload.fill(on, to.words, std::as_bytes(std::span(move)).first(1U + (c % 4)),
                             12UL * (1U + (a % 4))));
    case 4:
      return ok(offload.copy(on, counter(code()).data(), word, sizeof *word,
                             onHost ? Direction::ToDevice : Direction::OnDevice));
    case 5: {
      Sight &source = sights_.emplace_back(Sight{{a, b, c}});
      return ok(
          offload.copy(on, to.words, source.words.data(), 1U + (c % 12), Direction::ToDevice));
    }
    default:
      Sight &sight = sights_.emplace_back(Sight{.from = to.words});
      const auto look = [](void *at) {
        auto &[words, from] = *static_cast<Sight *>(at);
        std::copy_n(from, words.size(), words.begin());
      };
      ok(onHost ? offload.launchHostFunction(on, look, &sight)
                : offload.copy(on, sight.words.data(), to.words, sizeof sight.words,
                               Direction::ToHost));
    }
  }

  std::vector<LaneRef> lanes_;
  std::vector<Thing> buffers_, programs_;
  std::vector<EventHandle> events_;
  std::deque<Sight> sights_;
  std::vector<std::string> told_;
};

/// On trunk NVIDIA's plugin names the kind of each failure, as the mock's AMD device does.
Driver reference() {
  static mock::Chooser usual;
  const Family family = Driver::underTest().device.target.family();
  return Driver::mock({&usual},
                      family == Family::Nvidia && Driver::api() == "trunk" ? Family::Amd : family);
}

TEST(Differential, EachEdgeGivesTheMocksCode) {
  const auto codeOn = [](const Driver &driver, const Edge &edge) {
    Session session(driver);
    const Status status = edge.call(session);
    session.end();
    return name(status.code);
  };
  for (const Edge &edge : edges())
    EXPECT_EQ(codeOn(Driver::underTest(), edge), codeOn(reference(), edge)) << edge.name;
}

/// `RC_PARAMS` sets the seed and the number of sequences.
TEST(Differential, RandomSequencesGiveTheMocksResults) {
  std::size_t calls = 0;
  const auto byte = rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint8_t>());
  EXPECT_TRUE(rc::check([&] {
    const auto moves = *rc::gen::container<std::vector<Move>>(rc::gen::container<Move>(byte));
    calls += moves.size();
    RC_ASSERT(Player(Driver::underTest()).play(moves) == Player(reference()).play(moves));
  }));
  fmt::print("{} moves\n", calls);
}

} // namespace
} // namespace tenure::hw
