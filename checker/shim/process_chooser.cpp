#include "environment.h"
#include "process_state.h"
#include "scheduling.h"
#include "tenure/validation/scheduled.h"

namespace tenure::checker {
namespace {

/// Answers as `--fail N` and `--reuse-addresses` say.
class FlagChooser final : public validation::Chooser {
public:
  FlagChooser(std::uint64_t failing, bool reuses) : failing_(failing), reuses_(reuses) {}

  unsigned choose(const validation::Question &question) override {
    if (question.topic == validation::Topic::Fault && ++faultQuestions_ == failing_)
      return static_cast<unsigned>(validation::Fault::OutOfResources);
    return question.topic == validation::Topic::Reuse && reuses_ ? 1 : question.usual;
  }

private:
  std::uint64_t failing_, faultQuestions_ = 0;
  bool reuses_;
};

/// Leaves it to the search.
class SearchChooser final : public validation::Chooser {
  unsigned choose(const validation::Question &question) override {
    scheduler::Service *service = schedulerService();
    if (service == nullptr)
      return question.usual;
    return askAs(service->thread(), question,
                 [&](const auto &asked) { return service->choose(asked); });
  }
};

} // namespace

std::unique_ptr<validation::Chooser> makeChooser() {
  if (schedulerService() != nullptr)
    return std::make_unique<SearchChooser>();
  // Read once, because a program may change its environment before it forks.
  static const std::uint64_t failing =
      std::strtoull(setting(environment::fail).c_str(), nullptr, 10);
  static const bool reuses = !setting(environment::reuse).empty();
  return std::make_unique<FlagChooser>(failing, reuses);
}

} // namespace tenure::checker
