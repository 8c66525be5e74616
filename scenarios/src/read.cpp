#include "choice_words.h"
#include "tenure/models/devices.h"
#include "words.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>

namespace tenure::scenario {
namespace {

using model::InvalidStep;
using model::Operand;
using model::Step;
using model::StepInfo;
using model::Verb;

/// Targets are keywords, and so take any letter case.
void respellTarget(std::string &target) {
  for (const std::string_view known : model::targets)
    if (Words(target).at(known))
      target = known;
}

bool atImageWord(const Words &words) {
  const auto at = [&](const auto &entry) { return words.at(entry.keyword); };
  return std::ranges::any_of(model::imageLists, at) || std::ranges::any_of(model::imageFlags, at);
}

model::ImageSpec readImage(Words &words) {
  model::ImageSpec spec;
  while (!words.done()) {
    if (!atImageWord(words))
      words.expected(
          "'kernels', 'for', 'exports', 'imports', 'globals' or another word for an image");
    for (const auto &[keyword, flag] : model::imageFlags)
      if (words.accept(keyword))
        spec.*flag = true;
    for (const auto &[keyword, names] : model::imageLists) {
      if (!words.accept(keyword))
        continue;
      if (words.done() || atImageWord(words))
        words.expected(fmt::format("a name after '{}'", keyword));
      while (!words.done() && !atImageWord(words))
        (spec.*names).push_back(words.name("a name"));
    }
  }
  std::ranges::for_each(spec.targets, respellTarget);
  return spec;
}

/// The executor marks memory with larger ones.
constexpr std::uint32_t largestValue = 1'000'000'000;

model::Cells readCells(Words &words) {
  const std::uint32_t first = words.number("the first cell");
  const std::uint32_t last = words.number("the last cell");
  if (first == 0 || last < first || last > model::bufferCells)
    throw InvalidStep(fmt::format("cells count from 1 to {}, and the last is not before the first",
                                  model::bufferCells));
  return {static_cast<std::uint8_t>(first - 1), static_cast<std::uint8_t>(last - first + 1)};
}

void readOperand(Step &step, Operand operand, Words &words) {
  switch (operand) {
  case Operand::None:
    break;
  case Operand::Made:
    step.made = words.name("a name for it");
    break;
  case Operand::Use:
  case Operand::Uses:
    do
      step.uses.push_back(words.name("the name of an object"));
    while (operand == Operand::Uses && !words.done());
    break;
  case Operand::KernelName:
  case Operand::BundleKernel:
  case Operand::GlobalName:
  case Operand::Text:
    step.symbol = words.name("a name");
    break;
  case Operand::Target:
    respellTarget(step.symbol = words.name("a name"));
    break;
  case Operand::LibraryNameRules:
  case Operand::Caller:
    step.library = words.name("the name of a library");
    break;
  case Operand::Device:
  case Operand::Devices:
    do
      step.devices.push_back(
          words.oneOf(model::devices, "a device: gpu0, gpu1, gpu2 or gpu3", &model::Device::name));
    while (operand == Operand::Devices && !words.done());
    break;
  case Operand::Number:
    step.number = words.number("a whole number");
    break;
  case Operand::Policy:
    if (words.accept("on"))
      step.number = model::noLimit;
    else if (!words.accept("off"))
      step.number = words.number("'on', 'off' or a number of programs");
    break;
  case Operand::MemoryKind:
    step.number = words.oneOf(model::memoryKinds, "'device', 'host', 'shared' or 'pageable'");
    break;
  case Operand::Backing:
    step.backing =
        model::Backing{words.oneOf(model::backings, "'memory', 'constant' or 'nothing'")};
    break;
  case Operand::Cells:
    step.cells = readCells(words);
    break;
  case Operand::Value:
    step.number = words.number("a value");
    if (step.number == 0 || step.number > largestValue)
      throw InvalidStep(fmt::format("a buffer's values are from 1 to {}", largestValue));
    break;
  case Operand::Flag:
  case Operand::Failing:
  case Operand::IfIdle:
  case Operand::PastEnd:
    step.flag = true;
    break;
  case Operand::Images:
  case Operand::Source:
    step.image = std::make_shared<const model::ImageSpec>(readImage(words));
    break;
  }
}

/// The first keyword tells the verb, and for an expectation the second.
Verb verbOf(Words words) {
  const bool expects = words.accept("expect");
  std::vector<std::string_view> known;
  for (std::size_t verb = 0; verb < model::stepTable.size(); ++verb) {
    const StepInfo &row = model::stepTable[verb];
    if (row.is(StepInfo::Expectation) == expects &&
        words.at(known.emplace_back(row.clauses[expects ? 1 : 0].keyword)))
      return static_cast<Verb>(verb);
  }
  words.expected(fmt::format("one of {}{}", fmt::join(known, ", "),
                             expects ? "" : ", expect, with, parallel, thread, end"));
}

Step readStep(Words &words) {
  Step step{.verb = verbOf(words)};
  for (const model::Clause &clause : info(step.verb).clauses) {
    if (clause.optional && !words.at(clause.keyword))
      continue;
    if (!clause.keyword.empty())
      words.require(clause.keyword);
    readOperand(step, clause.operand, words);
  }
  return step;
}

Choice readChoice(Words &words) {
  const ChoiceWord &word =
      choiceWords[words.oneOf(choiceWords,
                              "switch, reuse, completion, loader-lock, out-of-resources, "
                              "unknown-error, lasting-failure, lost-device or stale",
                              &ChoiceWord::keyword)];
  Choice choice{word.topic, {}, 0, word.answer};
  if (choice.topic == Topic::Switch) {
    words.require("to");
    words.require("thread");
    choice.answer = words.number("the number of a thread") - 1;
    if (choice.answer + 1 > limits::threads)
      throw InvalidStep("threads count from 0, the main one, to the limit of 64");
  } else if (choice.topic == Topic::Stale) {
    words.require("value");
    choice.answer = words.number("how many stores back the value is");
    if (choice.answer - 1 >= 7)
      throw InvalidStep("a stale value is from 1 to 7 stores back");
  } else if (choice.topic == Topic::Reuse && words.accept("address")) {
    choice.answer = words.number("how many frees back the address is");
    if (choice.answer == 0)
      throw InvalidStep("expected how many frees back the address is, counting from 1, not '0'");
  }
  words.require("at");
  static const std::string anyOp = fmt::format("one of {}", fmt::join(mock::opNames, ", "));
  choice.op = static_cast<Op>(words.oneOf(mock::opNames, anyOp));
  if (words.done())
    return choice;
  choice.occurrence = words.number("which one, counting from 1");
  if (choice.occurrence == 0)
    throw InvalidStep("expected which one, counting from 1, not '0'");
  return choice;
}

class Reader {
public:
  void line(Words words, std::uint32_t number) {
    if (words.done())
      return;
    if (words.accept("with")) {
      if (!afterStep_)
        throw InvalidStep("expected a step above this 'with'");
      scenario_.lines.back().choices.push_back(readChoice(words));
    } else if (structure(words, number)) {
      afterStep_ = false;
    } else {
      step(readStep(words), number);
    }
    words.requireEnd();
  }

  /// The line of a `parallel` that has not ended, or 0.
  std::uint32_t openBlock() const { return block_; }
  Scenario take() { return std::move(scenario_); }

private:
  bool structure(Words &words, std::uint32_t number) {
    if (words.at("parallel") && block_ != 0)
      words.expected("'end' first: blocks do not nest");
    if ((words.at("thread") || words.at("end")) && block_ == 0)
      words.expected("'parallel' first");
    if (words.accept("parallel")) {
      block_ = number;
    } else if (words.accept("thread")) {
      if (thread_++ == limits::threads)
        throw InvalidStep("the block has more than the limit of 64 threads");
    } else if (words.accept("end")) {
      block_ = thread_ = 0;
    } else {
      return false;
    }
    return true;
  }

  void step(Step step, std::uint32_t number) {
    if (block_ != 0 && thread_ == 0)
      throw InvalidStep("expected 'thread' before the block's first step");
    const Verb verb = step.verb;
    if ((verb == Verb::ExpectRan && !launched_) || (verb == Verb::ExpectValue && !read_) ||
        (verb == Verb::ExpectError && !acted_))
      throw InvalidStep("there is no step above that this could be about");
    launched_ = launched_ || step.is(StepInfo::Launches);
    read_ = read_ || step.is(StepInfo::ReadsValue);
    acted_ = acted_ || step.acts();
    afterStep_ = true;
    scenario_.lines.push_back({step, {}, block_, thread_, number});
    script_.add(std::move(step), block_, thread_);
  }

  Scenario scenario_;
  model::Script script_;
  std::uint32_t block_ = 0;
  std::uint8_t thread_ = 0;
  bool afterStep_ = false, acted_ = false, launched_ = false, read_ = false;
};

} // namespace

Scenario read(std::string_view text, std::string_view file) {
  if (text.size() > limits::bytes)
    throw InvalidStep(fmt::format("{}: the scenario is larger than the limit of 16 MiB", file));
  if (text.find('\0') != std::string_view::npos)
    throw InvalidStep(
        fmt::format("{}:1: expected UTF-8 text, but the file has NUL bytes: it is binary, "
                    "or saved as UTF-16",
                    file));
  if (text.starts_with("\xEF\xBB\xBF"))
    text.remove_prefix(3);
  Reader reader;
  for (std::uint32_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    text.remove_prefix(std::min<std::size_t>(text.starts_with("\r\n") ? 2 : 1, text.size()));
    try {
      reader.line(Words(line), number);
    } catch (const InvalidStep &mistake) {
      std::string message = fmt::format("{}:{}: {}", file, number, mistake.what());
      for (const std::string &possibleCause : probableTypos(reader.take(), file))
        message += "\n" + possibleCause;
      throw InvalidStep(message);
    }
  }
  if (reader.openBlock() != 0)
    throw InvalidStep(
        fmt::format("{}:{}: expected an 'end' for this 'parallel'", file, reader.openBlock()));
  return reader.take();
}

Scenario readFile(const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 1 << 16> chunk{};
  while (text.size() <= limits::bytes && file.read(chunk.data(), chunk.size()).gcount() > 0)
    text.append(chunk.data(), static_cast<std::size_t>(file.gcount()));
  if (!file.is_open() || file.bad())
    throw InvalidStep(fmt::format("{}: cannot read it: {}", path, std::strerror(errno)));
  Scenario scenario = read(text, path);
  if (scenario.lines.empty()) // Or a file that was cut to nothing would pass.
    throw InvalidStep(fmt::format("{}:1: expected a step, but the file has none", path));
  return scenario;
}

} // namespace tenure::scenario
