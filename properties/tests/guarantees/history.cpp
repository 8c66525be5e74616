#include "history.h"

#include <algorithm>

namespace tenure::properties {

History::History(const scenario::Scenario &scenario, executor::Strategy &strategy) {
  static const auto log = executor::RunLog::create();
  // Another subject, such as a mutant, shows that a statement can fail.
  const char *subject = std::getenv("TENURE_TEST_SUBJECT"); // NOLINT(concurrency-mt-unsafe)
  executor::Executor executor({.subject = subject != nullptr ? subject : "",
                               .detailed = true,
                               .observer = std::bind_front(&History::add, this)},
                              *log);
  if (!executor.run(scenario, strategy))
    finding = log->violation();
  calls = log->entries();
  std::erase_if(calls, [](const executor::RunLogEntry &entry) { return !entry.isCall; });
}

void History::add(const executor::Checkpoint &checkpoint) {
  using model::Verb;
  if (moments.empty()) {
    script = checkpoint.script;
    linkNames.assign(checkpoint.linkNames.begin(), checkpoint.linkNames.end());
    seen.resize(checkpoint.seen.size());
  }
  Moment now{checkpoint.begin, checkpoint.end, checkpoint.snapshot, {}, {}};
  if (!moments.empty()) {
    now.loaded = moments.back().loaded;
    now.waiting = moments.back().waiting;
    now.exited = moments.back().exited;
  }
  for (Index step = now.begin; step < now.end; ++step) {
    const model::Action &action = script.actions[step];
    seen[step] = checkpoint.seen[step];
    now.exited = now.exited || did(step, Verb::Exit);
    if (did(step, Verb::Load))
      now.loaded.push_back(action.library);
    if (did(step, Verb::Unload))
      std::erase(now.loaded, action.library);
    if (did(step, Verb::Launch) || did(step, Verb::Run) || did(step, Verb::Call))
      now.waiting.insert(step);
  }
  std::erase_if(now.waiting,
                [&](Index step) { return (seen[step] = checkpoint.seen[step]).hasRun(); });
  moments.push_back(std::move(now));
}

std::set<Index> History::imagesOf(std::span<const Index> libraries) const {
  std::set<Index> images;
  for (const Index library : libraries)
    images.insert(script.libraries[library].images.begin(), script.libraries[library].images.end());
  return images;
}

const model::Image *History::imageRunBy(Index launch) const {
  const auto found =
      std::ranges::find(script.images, seen[launch].result.image, &model::Image::tag);
  return found == script.images.end() ? nullptr : &*found;
}

std::vector<executor::Op> History::callsOf(Index step) const {
  std::vector<executor::Op> ops;
  for (const executor::RunLogEntry &call : calls)
    if (call.step == step)
      ops.push_back(call.op);
  return ops;
}

} // namespace tenure::properties
