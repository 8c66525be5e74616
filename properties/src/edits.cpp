#include "edits.h"

#include <algorithm>
#include <map>
#include <set>

namespace tenure::properties {
namespace {

using model::ImageSpec;
using model::Step;
using scenario::Line;
using scenario::Scenario;
using Edits = std::vector<Edit>;

/// Edits whose number grows with the square of the steps wait until there are no more than this.
constexpr std::size_t fewSteps = 24;

auto at(Scenario &scenario, std::size_t index) {
  return scenario.lines.begin() + static_cast<std::ptrdiff_t>(index);
}

void addDeletions(Edits &edits, std::size_t size) {
  for (std::size_t length = std::max<std::size_t>(size / 2, 1); length != 0; length /= 2)
    for (std::size_t end = size; end >= length; end -= length)
      edits.emplace_back([=](Scenario &s) { s.lines.erase(at(s, end - length), at(s, end)); });
}

void addPairDeletions(Edits &edits, std::size_t size) {
  for (std::size_t second = 1; second < size; ++second)
    for (std::size_t first = 0; first < second; ++first)
      edits.emplace_back([=](Scenario &s) {
        s.lines.erase(at(s, second));
        s.lines.erase(at(s, first));
      });
}

/// Takes steps out of their block: all of them, or one to stand before or after it.
void addBlockEdits(Edits &edits, const Scenario &scenario) {
  const std::vector<Line> &lines = scenario.lines;
  for (std::size_t begin = 0, end = 0; begin < lines.size(); begin = end) {
    for (end = begin + 1; end < lines.size() && lines[end].block == lines[begin].block;)
      ++end;
    if (lines[begin].block == 0)
      continue;
    edits.emplace_back([=](Scenario &s) {
      std::for_each(at(s, begin), at(s, end), [](Line &line) { line.block = line.thread = 0; });
    });
    for (std::size_t index = begin; index < end; ++index)
      for (const std::size_t to : {begin, end - 1})
        edits.emplace_back([=](Scenario &s) {
          Line line = s.lines[index];
          line.block = line.thread = 0;
          s.lines.erase(at(s, index));
          s.lines.insert(at(s, to), std::move(line));
        });
  }
}

void addChoiceEdits(Edits &edits, const Scenario &scenario) {
  using enum mock::Topic;
  for (const mock::Topic topic : {Reuse, Completion, Loader, Fault, Switch})
    if (scenario.count(topic) > 1)
      edits.emplace_back([=](Scenario &s) { s = s.without(topic); });
  const auto namesOlderAddress = [](const scenario::Choice &choice) {
    return choice.topic == Reuse && choice.answer > 1;
  };
  for (std::size_t index = 0; index < scenario.lines.size(); ++index)
    if (std::ranges::any_of(scenario.lines[index].choices, namesOlderAddress))
      edits.emplace_back([=](Scenario &s) {
        for (scenario::Choice &choice : s.lines[index].choices)
          choice.answer = namesOlderAddress(choice) ? 1 : choice.answer;
      });
  for (std::size_t index = 0; index < scenario.lines.size(); ++index)
    for (std::ptrdiff_t choice = 0; choice < std::ssize(scenario.lines[index].choices); ++choice)
      edits.emplace_back([=](Scenario &s) {
        s.lines[index].choices.erase(s.lines[index].choices.begin() + choice);
      });
}

void addImageEdits(Edits &edits, std::size_t index, const ImageSpec &image) {
  const auto change = [&](const ImageSpec &simpler) {
    if (simpler != image)
      edits.emplace_back([index, spec = std::make_shared<const ImageSpec>(simpler)](Scenario &s) {
        s.lines[index].step.image = spec;
      });
  };
  change({.kernels = image.kernels});
  for (const auto &[word, list] : model::imageLists)
    for (const std::string &name : image.*list) {
      ImageSpec simpler = image;
      for (const auto &[otherWord, other] : model::imageLists)
        if (other == list || (list == &ImageSpec::kernels && other != &ImageSpec::globals))
          std::erase(simpler.*other, name);
      change(simpler);
    }
  for (const auto &[word, flag] : model::imageFlags) {
    ImageSpec simpler = image;
    simpler.*flag = false;
    change(simpler);
  }
}

void addStepEdits(Edits &edits, std::size_t index, const Step &step) {
  const auto change = [&](bool applies, std::function<void(Step &)> simpler) {
    if (applies)
      edits.emplace_back(
          [index, simpler = std::move(simpler)](Scenario &s) { simpler(s.lines[index].step); });
  };
  const bool context = step.verb == model::Verb::Context || step.verb == model::Verb::Default;
  change(step.verb == model::Verb::Default, [](Step &s) { s.verb = model::Verb::Context; });
  change(step.verb == model::Verb::Compute, [](Step &s) {
    s.verb = model::Verb::Launch;
    s.uses.erase(s.uses.begin());
  });
  // A plain `free` could be the caller's own fault, which is not what was found.
  change(step.flag && !info(step.verb).has(model::Operand::IfIdle),
         [](Step &s) { s.flag = false; });
  change(info(step.verb).has(model::Operand::MemoryKind) && step.number != 0,
         [](Step &s) { s.number = 0; });
  change(!step.uses.empty() && !step.library.empty(), [](Step &s) { s.library.clear(); });
  change(step.devices.size() > (context ? 1 : 0), [](Step &s) { s.devices.pop_back(); });
  change(step.devices.size() > 1, [](Step &s) { s.devices.erase(s.devices.begin()); });
  change(context && step.devices.front() != 0, [](Step &s) { s.devices = {0}; });
  const auto needed =
      std::ranges::count(info(step.verb).clauses, model::Operand::Use, &model::Clause::operand);
  change(info(step.verb).has(model::Operand::Uses) &&
             std::ssize(step.uses) > std::max<std::ptrdiff_t>(needed, 1),
         [](Step &s) { s.uses.pop_back(); });
  change(step.cells.count != 0, [](Step &s) { s.cells = {}; });
  change(step.backing != model::Backing::Memory, [](Step &s) { s.backing = {}; });
  change(step.verb == model::Verb::Exit && step.needsGraph(), [](Step &s) { s.uses.clear(); });
  change(step.verb == model::Verb::Gate, [](Step &s) { s.verb = model::Verb::Task; });
  change(step.verb == model::Verb::Concurrent, [](Step &s) { s.verb = model::Verb::Ordered; });
  change(step.verb == model::Verb::Image, [](Step &s) { s.verb = model::Verb::Library; });
  change(step.is(model::StepInfo::EndsWithWait) && step.verb != model::Verb::Wait,
         [](Step &s) { s = {.verb = model::Verb::Wait, .uses = {s.uses.back()}}; });
  // A callback is the simplest work: it needs no library and no allocation.
  change(step.is(model::StepInfo::Launches) || step.verb == model::Verb::Fill ||
             step.verb == model::Verb::Copy,
         [](Step &s) { s = {.verb = model::Verb::Call, .uses = {s.uses.back()}}; });
  if (step.image)
    addImageEdits(edits, index, *step.image);
}

void merge(Scenario &scenario, std::size_t gone, std::size_t kept) {
  const Step from = scenario.lines[gone].step;
  const Step to = scenario.lines[kept].step;
  const bool libraries = from.made.empty();
  if (libraries) {
    ImageSpec both = *to.image;
    for (const auto &[word, list] : model::imageLists)
      for (const std::string &name : (*from.image).*list)
        if (std::ranges::count(both.*list, name) == 0)
          (both.*list).push_back(name);
    scenario.lines[kept].step.image = std::make_shared<const ImageSpec>(std::move(both));
  }
  scenario.lines.erase(at(scenario, gone));
  for (Line &line : scenario.lines) {
    std::ranges::replace(line.step.uses, from.made, to.made);
    if (libraries && line.step.library == from.library)
      line.step.library = to.library;
  }
}

/// Once `gone` is merged into another name, its waits and unloads would apply to that name too. So
/// this removes the waits, and adds a load after each unload. Only the lines after `last` change.
void prepareMerge(Scenario &scenario, const Step &gone, std::size_t last) {
  for (std::size_t index = scenario.lines.size(); --index > last;) {
    Line line = scenario.lines[index];
    if (line.step.verb == model::Verb::Wait && line.step.uses[0] == gone.made) {
      scenario.lines.erase(at(scenario, index));
    } else if (line.step.verb == model::Verb::Unload && gone.made.empty() &&
               line.step.library == gone.library) {
      line.step.verb = model::Verb::Load;
      line.choices.clear();
      scenario.lines.insert(at(scenario, index + 1), std::move(line));
    }
  }
}

/// Replaces one name by another, so that the step which made the first can go.
void addMerges(Edits &edits, const Scenario &scenario) {
  for (std::size_t gone = 0; gone < scenario.lines.size(); ++gone)
    for (std::size_t kept = 0; kept < scenario.lines.size(); ++kept) {
      const Step &from = scenario.lines[gone].step;
      const Step &to = scenario.lines[kept].step;
      const bool libraries = from.image && to.image && from.made.empty() && to.made.empty();
      if (gone == kept || !(libraries || (from.verb == to.verb && !from.made.empty())))
        continue;
      edits.emplace_back([=](Scenario &s) { merge(s, gone, kept); });
      Scenario prepared = scenario;
      prepareMerge(prepared, from, std::max(gone, kept));
      if (prepared.lines.size() != scenario.lines.size())
        edits.emplace_back([=](Scenario &s) { merge(s = prepared, gone, kept); });
    }
}

/// Removes the step that makes a kernel or its id, and has the runs of that launch by name.
void addLaunchesByName(Edits &edits, const Scenario &scenario) {
  for (std::size_t index = 0; index < scenario.lines.size(); ++index) {
    const Step &maker = scenario.lines[index].step;
    if (maker.made.empty() || maker.symbol.empty())
      continue;
    edits.emplace_back([=](Scenario &s) {
      for (Line &line : s.lines)
        if (Step &run = line.step; run.verb == model::Verb::Run && run.uses[0] == maker.made)
          run = {.verb = model::Verb::Launch,
                 .uses = {run.uses[1]},
                 .symbol = maker.symbol,
                 .flag = run.flag};
      s.lines.erase(at(s, index));
    });
  }
}

/// Numbers each block's threads from 1 again, and drops a block that has only one.
void renumberThreads(Scenario &scenario) {
  const bool hasGraph = std::ranges::any_of(scenario.lines, &Step::needsGraph, &Line::step);
  std::map<std::uint32_t, std::set<unsigned>> threads;
  for (const Line &line : scenario.lines)
    threads[line.block].insert(line.thread);
  for (Line &line : scenario.lines) {
    const std::set<unsigned> &present = threads[line.block];
    const auto position = [&](unsigned thread) {
      return static_cast<unsigned>(std::distance(present.begin(), present.find(thread)));
    };
    // The main thread, and the subject's own, which count down from the limit, keep their numbers.
    const auto inBlock = [&](const scenario::Choice &choice) {
      return choice.topic == mock::Topic::Switch &&
             (!hasGraph || choice.answer < scenario::limits::threads / 2);
    };
    std::erase_if(line.choices, [&](const scenario::Choice &choice) {
      return inBlock(choice) && (present.size() == 1 || !present.contains(choice.answer + 1));
    });
    for (scenario::Choice &choice : line.choices)
      if (inBlock(choice))
        choice.answer = position(choice.answer + 1);
    line.thread = static_cast<std::uint8_t>(present.size() == 1 ? 0 : position(line.thread) + 1);
    line.block = present.size() == 1 ? 0 : line.block;
  }
}

/// Returns whether it removed any. A script that has refused a step may refuse valid ones after it
/// or pass invalid ones, but only until the next pass, which starts afresh.
bool removeInvalidSteps(Scenario &scenario) {
  model::Script script;
  return std::erase_if(scenario.lines, [&](const Line &line) {
           try {
             script.add(line.step, line.block, line.thread);
             return false;
           } catch (const model::InvalidStep &) {
             return true;
           }
         }) != 0;
}

} // namespace

std::vector<Edit> editsOf(const Scenario &scenario) {
  const std::size_t size = scenario.lines.size();
  Edits edits;
  addDeletions(edits, size);
  addBlockEdits(edits, scenario);
  addChoiceEdits(edits, scenario);
  for (std::size_t index = 0; index < size; ++index)
    addStepEdits(edits, index, scenario.lines[index].step);
  if (size <= fewSteps) {
    addMerges(edits, scenario);
    addLaunchesByName(edits, scenario);
    addPairDeletions(edits, size);
  }
  return edits;
}

Scenario edited(Scenario scenario, const Edit &edit) {
  edit(scenario);
  do
    renumberThreads(scenario);
  while (removeInvalidSteps(scenario));
  return scenario;
}

} // namespace tenure::properties
