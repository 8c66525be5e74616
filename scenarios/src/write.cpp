#include "syntax.h"
#include "tenure/models/devices.h"

#include <fmt/format.h>

#include <algorithm>

namespace tenure::scenario {
namespace {

using syntax::Slot;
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
Text wordsOf(const model::Step &step, Slot slot, std::size_t &uses) {
  const auto one = [](const std::string &word) { return word.empty() ? Text() : Text{word}; };
  switch (slot) {
  case Slot::Made:
    return one(step.made);
  case Slot::Use:
    return one(step.uses.at(uses++));
  case Slot::Uses:
    return step.uses;
  case Slot::Symbol:
    return one(step.symbol);
  case Slot::Library:
    return one(step.library);
  case Slot::Device:
  case Slot::Devices: {
    Text names;
    for (const std::uint8_t device : step.devices)
      names.emplace_back(model::devices[device].name);
    return names;
  }
  case Slot::Policy:
    if (step.number == 0 || step.number == model::noLimit)
      return {step.number == 0 ? "off" : "on"};
    [[fallthrough]];
  case Slot::Number:
    return {std::to_string(step.number)};
  case Slot::MemoryKind:
    return step.number == 0 ? Text() : one(std::string(model::memoryKinds.at(step.number)));
  case Slot::Image:
    return wordsOf(*step.image);
  default:
    return {};
  }
}

} // namespace

std::string write(const model::Step &step) {
  Text all;
  std::size_t uses = 0;
  for (const syntax::Part &part : syntax::forms()[static_cast<std::size_t>(step.verb)].parts) {
    const Text words = wordsOf(step, part.slot, uses);
    const bool given = part.slot == Slot::Flag ? step.flag : !words.empty();
    if (!part.keyword.empty() && (given || !part.optional))
      all.emplace_back(part.keyword);
    all.insert(all.end(), words.begin(), words.end());
  }
  return fmt::format("{}", fmt::join(all, " "));
}

std::string write(const Choice &choice) {
  const bool switches = choice.topic == Topic::Switch;
  const auto *word = std::ranges::find_if(syntax::choiceWords, [&](const auto &each) {
    return each.topic == choice.topic && (switches || each.answer == choice.answer);
  });
  return fmt::format("with {}{} at {}{}", word->keyword,
                     switches ? fmt::format(" to thread {}", choice.answer + 1) : "",
                     name(choice.op),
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
