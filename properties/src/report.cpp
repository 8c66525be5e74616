#include "tenure/properties/report.h"

#include "tenure/error.h"
#include "tenure/models/devices.h"
#include "tenure/report/stack.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace tenure::properties {
namespace {

namespace fs = std::filesystem;

/// The row of the timeline at which `step` starts.
std::optional<report::Position> rowOf(const executor::Failure &failure, model::Index step) {
  // The last, because the thread that starts a parallel block enters its first step too.
  for (report::Position row = failure.entries.size(); row-- != 0;)
    if (!failure.entries[row].isCall && failure.entries[row].step == step)
      return row;
  return std::nullopt;
}

/// The step that is blamed, and the latest steps that had a choice or an effect.
std::vector<report::Excerpt> excerptsOf(const executor::Failure &failure,
                                        report::Symbolizer &symbolizer) {
  constexpr std::size_t mostShown = 16;
  const auto &lines = failure.scenario.lines;
  std::map<model::Index, std::vector<std::string>> shown{{failure.step, {}}};
  std::multimap<model::Index, report::Frame> switches;
  for (const auto &[step, stack] : failure.stacks)
    if (step)
      switches.emplace(*step, report::sourceOf(symbolizer.symbolize(stack.places)));
  for (model::Index step = 0; step < lines.size(); ++step)
    for (const scenario::Choice &choice : lines[step].choices) {
      std::string &note = shown[step].emplace_back(scenario::write(choice));
      const auto source = switches.lower_bound(step);
      if (choice.topic != mock::Topic::Switch || source == switches.end() || source->first != step)
        continue;
      if (const report::Frame frame = switches.extract(source).mapped(); isUsers(frame))
        note += " in " + describe(frame);
    }
  for (const auto &[step, note] : failure.notes)
    shown[step].push_back(note);
  while (shown.size() > mostShown)
    shown.erase(shown.begin()->first != failure.step ? shown.begin() : std::prev(shown.end()));

  model::Script script = failure.scenario.resolve();
  script.addTeardown();
  std::vector<report::Excerpt> excerpts;
  for (auto &[step, notes] : shown) {
    const model::Action &action = script.actions.at(step);
    excerpts.push_back({step < lines.size() ? std::to_string(lines[step].number) : "end",
                        (action.thread != 0 ? fmt::format("thread {}: ", action.thread) : "") +
                            scenario::write(action.step),
                        std::move(notes), rowOf(failure, step)});
  }
  return excerpts;
}

/// The stacks of the failure, where they are in the subject's code.
std::vector<report::Event> eventsOf(const executor::Failure &failure,
                                    report::Symbolizer &symbolizer) {
  std::vector<report::Event> events;
  for (const auto &[step, stack] : failure.stacks)
    if (std::vector<report::Frame> frames = symbolizer.symbolize(stack.places);
        !step && std::ranges::any_of(frames, report::isUsers))
      events.push_back({.title = stack.title(scheduler::nameOf(stack.thread)),
                        .stack = report::trimmed(std::move(frames))});
  return events;
}

} // namespace

report::Finding findingOf(const Report &report, const std::string &subject) {
  const executor::Failure &failure = report.finding;
  const auto &lines = failure.scenario.lines;
  const report::Reproducer reproducer{
      .text = scenario::write(failure.scenario),
      .line = failure.step < lines.size() ? lines[failure.step].number : 0,
      .steps = lines.size(),
      .switches = failure.scenario.count(mock::Topic::Switch),
      .shrunkFrom = report.shrunkFrom,
      .repeats = report.repeats,
      .options =
          fmt::format("{}{}{}{}", report.needsGpu ? "--offload liboffload " : "",
                      report.needsFreeThreads ? "--free-threads " : "",
                      report.realLibraries ? "--real-libraries " : "",
                      subject.empty() ? "" : "--subject " + report::shellPath(subject) + " "),
      .seenOnGpu = report.seenOnGpu ? scenario::write(*report.seenOnGpu) : "",
      .needsGpu = report.needsGpu};
  const bool endsInCall =
      !failure.entries.empty() && failure.entries.back().isCall && !failure.entries.back().returned;
  report::Symbolizer symbolizer;
  return {.rule = failure.rule,
          .message = failure.message,
          .events = eventsOf(failure, symbolizer),
          .excerpts = excerptsOf(failure, symbolizer),
          .reproducer = reproducer,
          .output = failure.output,
          .row = endsInCall ? failure.entries.size() - 1 : rowOf(failure, failure.step)};
}

std::string describe(const Report &report) { return report::describe(findingOf(report)); }

std::string symptomOf(const executor::Failure &finding) {
  std::string symptom(id(finding.rule));
  if (finding.rule == model::Rule::Deadlock) // Its message lists what every thread was doing.
    return symptom;
  const model::Script script = finding.scenario.resolve();
  std::set<std::string_view> names(model::targets.begin(), model::targets.end());
  for (const model::Symbol &symbol : script.symbols)
    names.insert(symbol.name);
  for (const model::Action &action : script.actions)
    names.insert({action.step.made, action.step.library});
  for (std::string_view rest = finding.message; !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find_first_of(" ,:;#'\n"));
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    // Symbols and paths have underscores, digits or slashes in them.
    if (!names.contains(word) && word.find_first_of("_/0123456789") == std::string_view::npos &&
        !word.empty())
      symptom.append(" ").append(word);
  }
  return symptom;
}

bool isHidden(const fs::path &file) { return file.filename().string().starts_with('.'); }

std::vector<std::string> filesIn(std::span<const std::string> paths, std::string_view extension) {
  std::vector<std::string> files;
  for (const std::string &path : paths) {
    if (!fs::is_directory(path)) {
      files.push_back(path);
      continue;
    }
    const auto before = std::ssize(files);
    for (const fs::directory_entry &entry : fs::recursive_directory_iterator(path))
      if (entry.path().extension() == extension && !entry.is_directory() && !isHidden(entry.path()))
        files.push_back(entry.path());
    if (std::ssize(files) == before)
      throw Error(Errc::InvalidArgument, fmt::format("{} has no {} files in it", path, extension));
    std::sort(files.begin() + before, files.end());
  }
  return files;
}

ScratchCache::ScratchCache(executor::Setup &setup) : diskCache_(setup.settings.diskCache) {
  if (!setup.realLibraries && !setup.gpu)
    return;
  const char *outer = std::getenv("TMPDIR");
  outerFolder_ = outer != nullptr ? outer : "";
  setenv("TMPDIR", folder_.emplace().path().c_str(), 1);
  if (diskCache_.empty())
    diskCache_ = folder_->path() + "/cache";
}

ScratchCache::~ScratchCache() {
  if (!folder_)
    return;
  if (diskCache_.starts_with(folder_->path()))
    diskCache_.clear();
  outerFolder_.empty() ? unsetenv("TMPDIR") : setenv("TMPDIR", outerFolder_.c_str(), 1);
}

} // namespace tenure::properties
