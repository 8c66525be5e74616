#include "schedule_shrinker.h"

namespace tenure::properties {
namespace {

bool isSwitch(const scheduler::Choice &choice) {
  return choice.topic == scheduler::Topic::Switch || choice.topic == scheduler::Topic::Timeout;
}

class ScheduleShrinker {
public:
  ScheduleShrinker(Choices choices, model::Rule rule, checker::ProgramRunner &runner,
                   const checker::CaseRequest &usual, const scheduler::QuestionCounts &length)
      : best_(std::move(choices)), rule_(rule), runner_(runner), usual_(usual), length_(length) {}

  Choices run() {
    do {
      while (dropTopics() || dropStretches()) {
      }
    } while (moveSwitches());
    return std::move(best_);
  }

private:
  /// Keeps the choices that the run really made, if it is smaller and breaks the rule.
  bool helps(const checker::CaseRequest &request) {
    // The budget is counted in scheduling points, so that the result does not depend on the
    // machine.
    constexpr std::int64_t perRun = 4000, perTimeout = 1'000'000;
    if (budget_ <= 0)
      return false;
    checker::CaseResult result = runner_.run(request);
    budget_ -=
        static_cast<std::int64_t>(result.points) + (result.ranOutOfTime ? perTimeout : perRun);
    const auto sizeOf = [](const Choices &each) {
      return std::pair(switchesIn(each), each.size());
    };
    if (!result.finding || result.finding->rule != rule_ || sizeOf(result.choices) >= sizeOf(best_))
      return false;
    best_ = std::move(result.choices);
    return true;
  }

  bool helps(Choices script) {
    checker::CaseRequest request = usual_;
    request.script = std::move(script);
    return helps(request);
  }

  bool dropTopics() {
    using enum scheduler::Topic;
    for (const scheduler::Topic topic : {Switch, Reuse, Timeout, Spurious, Waiter, Stale, Fault})
      if (Choices rest = best_;
          std::erase_if(rest, [&](const auto &each) { return each.topic == topic; }) > 1 &&
          helps(std::move(rest)))
        return true;
    return false;
  }

  /// Long ones first, and from the end, because a choice moves only those that follow it.
  bool dropStretches() {
    bool helped = false;
    for (auto size = std::ssize(best_); size != 0; size = size > 4 ? size / 2 : size - 1)
      for (auto end = std::ssize(best_); end >= size && budget_ > 0;) {
        helped = dropStretch(end - size, end) || helped;
        end = std::min(end - (size > 4 ? size : 1), std::ssize(best_));
      }
    return helped;
  }

  /// If the stretch ends with a switch, the switch before it may have to go straight to that
  /// thread.
  bool dropStretch(std::ptrdiff_t begin, std::ptrdiff_t end) {
    Choices rest = best_;
    const scheduler::Choice last = rest[static_cast<std::size_t>(end - 1)];
    const auto after = rest.erase(rest.begin() + begin, rest.begin() + end);
    const auto before = std::find_if(std::reverse_iterator(after), rest.rend(), isSwitch);
    if (helps(rest))
      return true;
    if (!isSwitch(last) || before == rest.rend())
      return false;
    before->answer = last.answer;
    return helps(std::move(rest));
  }

  /// Removing a switch often takes moving another. So each try keeps some of them, and leaves it to
  /// chance where the rest, but one, are made.
  bool moveSwitches() {
    const std::size_t switches = switchesIn(best_);
    const unsigned tries = switches < 2 ? 0 : switches > 3 ? 1500 : 300;
    checker::CaseRequest request = usual_;
    request.answers = scheduler::Channel::Answers::Nearby;
    request.known = best_;
    for (unsigned attempt = 0; attempt < tries && budget_ > 0; ++attempt) {
      scheduler::Rng rng{rc::Random(++seed_)};
      const std::size_t allowed = std::min<std::size_t>(switches - 1, 1 + rng.below(switches + 2));
      std::size_t left = switches, wanted = rng.below(allowed);
      request.random.seed = ++seed_;
      request.nearby = {allowed - wanted, 0, length_};
      request.script.clear();
      for (const scheduler::Choice &choice : best_)
        if (!isSwitch(choice) || rng.below(left--) < wanted) {
          wanted -= isSwitch(choice) ? 1U : 0U;
          request.script.push_back(choice);
        }
      if (helps(request))
        return true;
    }
    return false;
  }

  Choices best_;
  model::Rule rule_;
  checker::ProgramRunner &runner_;
  const checker::CaseRequest &usual_;
  const scheduler::QuestionCounts &length_;
  std::int64_t budget_ = 20'000'000;
  std::uint64_t seed_ = 0;
};

} // namespace

std::size_t switchesIn(const Choices &choices) {
  return static_cast<std::size_t>(std::ranges::count_if(choices, isSwitch));
}

Choices shrink(Choices choices, model::Rule rule, checker::ProgramRunner &runner,
               const checker::CaseRequest &usual, const scheduler::QuestionCounts &length) {
  return ScheduleShrinker(std::move(choices), rule, runner, usual, length).run();
}

} // namespace tenure::properties
