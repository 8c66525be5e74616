#include "tenure/properties/report.h"

#include "tenure/error.h"
#include "tenure/models/devices.h"

#include <fmt/format.h>

#include <algorithm>

#include <set>
#include <unistd.h>

namespace tenure::properties {
namespace {

namespace fs = std::filesystem;

std::size_t hashOf(const Report &report) {
  return model::probe::tag(scenario::write(report.finding.scenario));
}

} // namespace

Story storyOf(const executor::Failure &finding, std::size_t mostSteps) {
  Story told{{finding.step, {}}};
  for (model::Index step = 0; step < finding.scenario.lines.size(); ++step)
    for (const scenario::Choice &choice : finding.scenario.lines[step].choices)
      told[step].push_back(scenario::write(choice));
  for (const auto &[step, note] : finding.notes)
    told[step].push_back(note);
  while (told.size() > mostSteps)
    told.erase(told.begin()->first != finding.step ? told.begin() : std::prev(told.end()));
  return told;
}

std::string describe(const Report &report) {
  constexpr std::size_t mostShown = 16;
  const executor::Failure &finding = report.finding;
  model::Script script = finding.scenario.resolve();
  script.addTeardown();
  const Story told = storyOf(finding, mostShown);

  const auto textOf = [&](model::Index step) {
    const model::Action &action = script.actions.at(step);
    return (action.thread != 0 ? fmt::format("thread {}: ", action.thread) : "") +
           scenario::write(action.step);
  };
  std::size_t width = 0;
  for (const auto &[step, notes] : told)
    width = std::max(width, std::min<std::size_t>(textOf(step).size(), 40));
  std::string text = fmt::format("{}: {}\n", id(finding.rule), finding.message);
  for (const auto &[step, notes] : told) {
    const bool written = step < finding.scenario.lines.size();
    const std::string number =
        written ? std::to_string(finding.scenario.lines[step].number) : "end";
    text += notes.empty() ? fmt::format("{:>3}  {}\n", number, textOf(step))
                          : fmt::format("{:>3}  {:{}}    {}\n", number, textOf(step), width,
                                        fmt::join(notes, "; "));
  }
  if (report.shrunkFrom != 0)
    text += fmt::format("shrunk from {} steps to {}\n", report.shrunkFrom,
                        finding.scenario.lines.size());
  if (report.seenOnGpu)
    text += report.needsGpu ? "found on the GPU; the mock does not show it\n"
                            : "found on the GPU; the mock shows it too\n";
  if (!report.repeats)
    text += "it did not repeat when it was replayed\n";
  return text;
}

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

void writeWhole(const fs::path &path, std::string_view text) {
  std::error_code ignored; // Writing then fails too, and says why.
  fs::create_directories(path.parent_path(), ignored);
  const std::string part = fmt::format("{}.{}.part", path.string(), getpid());
  std::FILE *file = std::fopen(part.c_str(), "we");
  const bool written = file != nullptr &&
                       std::fwrite(text.data(), 1, text.size(), file) == text.size() &&
                       std::fflush(file) == 0 && fsync(fileno(file)) == 0 &&
                       std::rename(part.c_str(), path.c_str()) == 0;
  const int cause = errno;
  if (file != nullptr)
    std::fclose(file);
  if (written)
    return;
  fs::remove(part, ignored);
  throw Error(Errc::InvalidArgument,
              fmt::format("cannot write {}: {}", path.string(), std::strerror(cause)));
}

fs::path save(const Report &report, const fs::path &folder) {
  const executor::Failure &finding = report.finding;
  const std::string name = fmt::format("{}-{:04x}", id(finding.rule), hashOf(report) >> 16);
  const auto write = [&](const Scenario &steps, const fs::path &path, std::string_view message) {
    // The comment comes last, so that the steps keep the line numbers that were reported.
    writeWhole(path, fmt::format("{}# {}: {}\n", scenario::write(steps), id(finding.rule),
                                 message.substr(0, message.find_first_of("\r\n"))));
    return path;
  };
  if (report.seenOnGpu)
    write(*report.seenOnGpu, folder / (name + ".gpu.scenario"), "as it was seen on the GPU");
  return write(finding.scenario, folder / (name + ".scenario"), finding.message);
}

std::vector<std::string> scenarioFiles(std::span<const std::string> paths) {
  std::vector<std::string> files;
  for (const std::string &path : paths) {
    if (!fs::is_directory(path)) {
      files.push_back(path);
      continue;
    }
    const auto before = std::ssize(files);
    for (const fs::directory_entry &entry : fs::recursive_directory_iterator(path))
      if (entry.path().extension() == ".scenario" && !entry.is_directory())
        files.push_back(entry.path());
    if (std::ssize(files) == before)
      throw Error(Errc::InvalidArgument, path + " has no .scenario files in it");
    std::sort(files.begin() + before, files.end());
  }
  return files;
}

ScratchCache::ScratchCache(executor::Setup &setup) {
  if ((setup.realLibraries || setup.gpu) && setup.settings.diskCache.empty())
    setup.settings.diskCache = folder_.emplace().path();
}

} // namespace tenure::properties
