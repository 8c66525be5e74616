#include "choice_words.h"
#include "tenure/models/devices.h"

#include <fmt/format.h>

#include <algorithm>

namespace tenure::scenario {
namespace {

using model::Operand;
using Text = std::vector<std::string>;

Text wordsOf(const model::ImageSpec &spec) {
  Text words;
  for (const auto &[keyword, names] : model::imageLists) {
    if (!(spec.*names).empty())
      words.emplace_back(keyword);
    words.insert(words.end(), (spec.*names).begin(), (spec.*names).end());
  }
  for (const auto &[keyword, flag] : model::imageFlags)
    if (spec.*flag)
      words.emplace_back(keyword);
  return words;
}

/// `uses` counts the objects already written.
Text wordsOf(const model::Step &step, Operand operand, std::size_t &uses) {
  const auto one = [](const std::string &word) { return word.empty() ? Text() : Text{word}; };
  switch (operand) {
  case Operand::Made:
    return one(step.made);
  case Operand::Use:
    return uses < step.uses.size() ? one(step.uses[uses++]) : Text();
  case Operand::Uses:
    return {step.uses.begin() + static_cast<std::ptrdiff_t>(uses), step.uses.end()};
  case Operand::KernelName:
  case Operand::BundleKernel:
  case Operand::GlobalName:
  case Operand::Target:
  case Operand::Text:
    return one(step.symbol);
  case Operand::LibraryNameRules:
  case Operand::Caller:
    return one(step.library);
  case Operand::Device:
  case Operand::Devices: {
    Text names;
    for (const std::uint8_t device : step.devices)
      names.emplace_back(model::devices[device].name);
    return names;
  }
  case Operand::Policy:
    if (step.number == 0 || step.number == model::noLimit)
      return {step.number == 0 ? "off" : "on"};
    [[fallthrough]];
  case Operand::Number:
    return {std::to_string(step.number)};
  case Operand::MemoryKind:
    return step.number == 0 ? Text() : one(std::string(model::memoryKinds.at(step.number)));
  case Operand::Backing:
    return step.backing == model::Backing::Memory
               ? Text()
               : one(std::string(model::backings.at(static_cast<std::size_t>(step.backing))));
  case Operand::Cells:
    return step.cells.count == 0
               ? Text()
               : Text{std::to_string(step.cells.first + 1), std::to_string(step.cells.end())};
  case Operand::Value:
    return step.number == 0 ? Text() : Text{std::to_string(step.number)};
  case Operand::Images:
  case Operand::Source:
    return wordsOf(*step.image);
  case Operand::Flag:
  case Operand::Failing:
  case Operand::IfIdle:
  case Operand::PastEnd:
  case Operand::None:
    break;
  }
  return {};
}

} // namespace

std::string write(const model::Step &step) {
  Text all;
  std::size_t uses = 0;
  for (const model::Clause &clause : info(step.verb).clauses) {
    const Text words = wordsOf(step, clause.operand, uses);
    const bool given = isFlag(clause.operand) ? step.flag : !words.empty();
    if (!clause.keyword.empty() && (given || !clause.optional))
      all.emplace_back(clause.keyword);
    all.insert(all.end(), words.begin(), words.end());
  }
  return fmt::format("{}", fmt::join(all, " "));
}

std::string write(const Choice &choice) {
  std::string operand;
  if (choice.topic == Topic::Switch)
    operand = fmt::format(" to thread {}", choice.answer + 1);
  else if (choice.topic == Topic::Stale)
    operand = fmt::format(" value {}", choice.answer);
  else if (choice.topic == Topic::Reuse && choice.answer > 1)
    operand = fmt::format(" address {}", choice.answer);
  const auto *word = std::ranges::find_if(choiceWords, [&](const auto &each) {
    return each.topic == choice.topic && (!operand.empty() || each.answer == choice.answer);
  });
  return fmt::format("with {}{} at {}{}", word->keyword, operand, name(choice.op),
                     choice.occurrence != 0 ? fmt::format(" {}", choice.occurrence) : "");
}

std::string write(const Scenario &scenario) {
  std::string text;
  std::uint32_t block = 0;
  unsigned thread = 0;
  for (const Line &line : scenario.lines) {
    if (line.block != block) {
      text += block != 0 ? "end\n" : "";
      text += line.block != 0 ? "parallel\n" : "";
      block = line.block;
      thread = 0;
    }
    for (; thread < line.thread; ++thread)
      text += "  thread\n";
    const std::string_view indent = block != 0 ? "    " : "";
    text += fmt::format("{}{}\n", indent, write(line.step));
    for (const Choice &choice : line.choices)
      text += fmt::format("{}  {}\n", indent, write(choice));
  }
  return block != 0 ? text + "end\n" : text;
}

} // namespace tenure::scenario
