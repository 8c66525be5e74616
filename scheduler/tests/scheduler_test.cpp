// The scheduler alone: no scenario, no hooks and no GPU.
#include "tenure/scheduler/scheduler.h"
#include "tenure/scheduler/strategies.h"
#include "tenure/scheduler/transcript.h"

#include <gmock/gmock.h>

#include <set>
#include <thread>

namespace tenure::scheduler {
namespace {

using namespace std::chrono_literals;
using namespace testing;

/// One case, whose threads write what they do into `story`.
class Play {
public:
  explicit Play(Strategy &strategy) {
    scheduler.begin(
        {.strategy = &strategy,
         .fail = [](StopReason, const std::string &why) { std::fputs(why.c_str(), stderr); },
         .describe = [](ThreadId id) { return "thread " + std::to_string(id); },
         .shortWait = 100ms,
         .anyWaiter = true});
  }
  Play(const Play &) = delete;
  Play &operator=(const Play &) = delete;
  ~Play() {
    for (ThreadId id = 1; id <= real_.size(); ++id)
      scheduler.join(scheduler.thread(id));
  }

  Scheduler::Thread &start(std::function<void()> body) {
    Scheduler::Thread &thread = scheduler.thread(static_cast<ThreadId>(real_.size() + 1));
    scheduler.spawn(thread);
    real_.emplace_back([this, &thread, body = std::move(body)] {
      scheduler.enter(thread);
      body();
      scheduler.leave();
    });
    return thread;
  }

  void say(char letter) {
    scheduler.point({PointKind::Call}, &story);
    story += letter;
  }

  Scheduler scheduler;
  std::string story;

private:
  std::vector<std::jthread> real_;
};

/// A thread that starts another and does not join it.
std::string nested(Strategy &strategy) {
  Play play(strategy);
  Scheduler::Thread *detached = nullptr;
  const Scheduler::Thread &first = play.start([&] {
    detached = &play.start([&] { play.say('d'); });
    play.say('a');
  });
  play.say('m');
  play.scheduler.join(first);
  play.say('j');
  play.scheduler.join(*detached);
  return play.story;
}

std::unique_ptr<Strategy> randomly(std::uint64_t seed) {
  return randomStrategy({.seed = seed, .length = QuestionCounts{6, 6, 3, 2, 0}});
}

std::set<std::string> storiesOf(std::string (*run)(Strategy &)) {
  std::set<std::string> stories;
  for (std::uint64_t seed = 0; seed < 400; ++seed)
    stories.insert(run(*randomly(seed)));
  return stories;
}

TEST(Scheduler, ReachesEveryOrderThatJoinsAllowAndNoOther) {
  EXPECT_THAT(storiesOf(nested),
              UnorderedElementsAre("dmaj", "mdaj", "madj", "majd", "damj", "admj", "amdj", "amjd"));
}

TEST(Scheduler, RunsMoreThreadsThanAWordHasBits) {
  const auto strategy = randomly(1);
  Play play(*strategy);
  for (int i = 0; i < 100; ++i)
    play.start([&] { play.say('x'); });
  for (ThreadId id = 1; id <= 100; ++id)
    play.scheduler.join(play.scheduler.thread(id));
  EXPECT_THAT(play.story, SizeIs(100));
}

template <int Milliseconds> std::string sleeperAndWorker(Strategy &strategy) {
  Play play(strategy);
  const Scheduler::Thread &sleeper = play.start([&] {
    for (int half = 0; half < 2; ++half)
      play.scheduler.wait(Wait::Deadline, nullptr, play.scheduler.now() + (Milliseconds * 500us));
    play.story += 's';
  });
  play.say('w');
  play.scheduler.join(sleeper);
  EXPECT_EQ(play.scheduler.now(), Milliseconds * 1ms);
  return play.story;
}

TEST(Scheduler, EndsOnlyShortWaitsWhileAnotherThreadCanRun) {
  EXPECT_THAT(storiesOf(sleeperAndWorker<100>), UnorderedElementsAre("ws", "sw"));
  EXPECT_THAT(storiesOf(sleeperAndWorker<102>), ElementsAre("ws"));
}

TEST(SchedulerDeathTest, SaysWhoWaitsForWhomInADeadlock) {
  const auto deadlock = [] {
    Strategy usual;
    Play play(usual);
    play.scheduler.acquire(&play, "the lock");
    play.scheduler.join(play.start([&] { play.scheduler.acquire(&play, "the lock"); }));
  };
  EXPECT_DEATH(deadlock(), "thread 0 holds the lock and joins thread 1; thread 1 wants the lock");
}

TEST(ChoiceLog, RepeatsARunAndShowsWhereOneDiverges) {
  const Shared<ChoiceLog> log = mapShared<ChoiceLog>();
  Strategy usual;
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    const auto strategy = randomly(seed);
    ChoiceRecorder first({}, *strategy, *log);
    const std::string story = nested(first);
    std::vector<Choice> script(log->items().begin(), log->items().end());
    const Choice stray{mainThread, Topic::Switch, {PointKind::Call}, 1, /*no such thread*/ 7};
    script.push_back(stray);
    ChoiceRecorder again(script, usual, *log);
    EXPECT_EQ(nested(again), story);
    EXPECT_THAT(again.unused(), ElementsAre(stray));
  }
}

TEST(RandomStrategy, StarvesNoThreadWhileOthersKeepStartingNewOnes) {
  const QuestionCounts usual{.switches = 1'000'000, .instrumented = true, .lastThread = 3};
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    const auto strategy = randomStrategy({.seed = seed, .length = usual});
    const auto next = [&](ThreadId asks, ThreadId other, std::uint64_t site) {
      const std::array runnable{std::min(asks, other), std::max(asks, other)};
      return strategy->choose({Topic::Switch, {PointKind::Lock}, asks, runnable, asks, site});
    };
    next(1, 2, 10);
    ThreadId newest = 2;
    while (newest < 1000 && next(newest, 1, 20) != 1)
      ++newest;
    EXPECT_LT(newest, 1000U) << "seed " << seed;
  }
}

TEST(Transcript, IsRefusedByAStrategyThatAnswersOtherwise) {
  const Shared<Transcript> transcript = mapShared<Transcript>();
  Strategy usual;
  std::uint64_t seed = 0;
  for (const std::string plain = nested(usual); nested(*randomly(seed)) == plain;)
    ++seed;
  const auto strategy = randomly(seed);
  Transcript::Writer writer(*strategy, *transcript);
  nested(writer);
  EXPECT_NO_THROW(transcript->replayTo(*randomly(seed)));
  EXPECT_THROW(transcript->replayTo(usual), Diverged);
}

} // namespace
} // namespace tenure::scheduler
