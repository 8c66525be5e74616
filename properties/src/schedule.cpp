#include "tenure/properties/schedule.h"

#include "tenure/error.h"
#include "tenure/validation/op.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>

namespace tenure::properties {
namespace {

using scheduler::PointKind;

constexpr unsigned scheduleVersion = 1;

std::string_view wordFor(scheduler::Point point) {
  // clang-format off
  switch (point.operation) {
  case PointKind::Call: return name(static_cast<validation::Op>(point.call));
  case PointKind::New: return "malloc";
  case PointKind::Free: return "delete";
  case PointKind::Map: return "map";
  case PointKind::Tool: return "tool";
  case PointKind::Lock: return "lock";
  case PointKind::Unlock: return "release";
  case PointKind::Atomic: return "atomic";
  case PointKind::Wait: return "wait";
  case PointKind::Notify: return "notify";
  case PointKind::Spawn: return "spawn";
  case PointKind::Join: return "join";
  case PointKind::Load: return "loader";
  case PointKind::Exit: return "exit";
  case PointKind::Start: return "start";
  case PointKind::Block: return "block";
  case PointKind::End: return "end";
  case PointKind::Access: return "access";
  }
  // clang-format on
  return "";
}

std::optional<scheduler::Point> pointNamed(llvm::StringRef word) {
  for (std::uint8_t number = 0;; ++number) {
    const scheduler::Point own{static_cast<PointKind>(number)}, call{PointKind::Call, number};
    const bool isCall = number < validation::calls.size();
    if (isCall && word.equals_insensitive(wordFor(call)))
      return call;
    if (word.equals_insensitive(wordFor(own)) && !word.empty())
      return own;
    if (!isCall && wordFor(own).empty())
      return std::nullopt;
  }
}

struct Answer {
  scheduler::Topic topic;
  std::string_view words;
  /// If there is none, the words are followed by a thread, or for a stale value by a number.
  std::optional<unsigned> answer;
};

constexpr auto answerWords = std::to_array<Answer>({
    {scheduler::Topic::Switch, "switch to", {}},
    {scheduler::Topic::Timeout, "time passes for", {}},
    {scheduler::Topic::Waiter, "wake", {}},
    {scheduler::Topic::Spurious, "spurious wake-up", 1},
    {scheduler::Topic::Reuse, "reuse", 1},
    {scheduler::Topic::Fault, "out-of-resources", 1},
    {scheduler::Topic::Fault, "unknown-error", 2},
    {scheduler::Topic::Fault, "lasting-failure", 3},
    {scheduler::Topic::Fault, "lost-device", 4},
    {scheduler::Topic::Stale, "stale value", {}},
});

std::string threadWords(scheduler::ThreadId thread) {
  return thread == scheduler::mainThread ? "main" : fmt::format("thread {}", thread);
}

/// Takes words from the front of a line.
class ChoiceReader {
public:
  explicit ChoiceReader(llvm::StringRef line) : rest_(line) {}

  /// Returns what was expected, if the line is no choice.
  std::string_view read(scheduler::Choice &choice) {
    if (!thread(choice.scope) || !take("at"))
      return "'main at' or 'thread N at'";
    const llvm::StringRef word = rest_.ltrim().take_while(llvm::isAlpha);
    const std::optional<scheduler::Point> point = pointNamed(word);
    if (!point || !take(word))
      return "an operation, such as 'lock' or 'launchKernel', after 'at'";
    choice.point = *point;
    if (!take(":") && !(number(choice.occurrence) && choice.occurrence != 0 && take(":")))
      return "a count from 1 and a colon, after the operation";
    for (const auto &[topic, words, answer] : answerWords)
      if (take(words)) {
        choice.topic = topic;
        choice.answer = answer.value_or(0);
        const bool stale = topic == scheduler::Topic::Stale;
        if (stale && !(number(choice.answer) && choice.answer - 1 < scheduler::mostStoresBack))
          return "how many stores back the value is, from 1 to 7";
        if (!stale && !answer && !thread(choice.answer))
          return "'main' or 'thread N' at the end";
        return rest_.trim().empty() ? "" : "nothing but a comment after the choice";
      }
    return "a choice, such as 'switch to thread N', after the colon";
  }

  /// Takes all of `words`, with any blanks between them and in any letter case, or none.
  bool take(llvm::StringRef words) {
    llvm::StringRef after = rest_;
    for (const llvm::StringRef word : llvm::split(words, ' '))
      if (after = after.ltrim(); !after.consume_front_insensitive(word))
        return false;
    rest_ = after;
    return true;
  }

  bool number(unsigned &value) { return rest_ = rest_.ltrim(), !rest_.consumeInteger(10, value); }

private:
  bool thread(unsigned &value) {
    return value = 0, take("main") || (take("thread") && number(value));
  }

  llvm::StringRef rest_;
};

} // namespace

std::string write(const scheduler::Choice &choice) {
  const Answer &said = *std::ranges::find_if(answerWords, [&](const Answer &each) {
    return each.topic == choice.topic && each.answer.value_or(choice.answer) == choice.answer;
  });
  const std::string operand = choice.topic == scheduler::Topic::Stale
                                  ? std::to_string(choice.answer)
                                  : threadWords(choice.answer);
  return fmt::format("{} at {}{}: {}{}", threadWords(choice.scope), wordFor(choice.point),
                     choice.occurrence != 0 ? fmt::format(" {}", choice.occurrence) : "",
                     said.words, said.answer ? "" : " " + operand);
}

std::string write(const Schedule &schedule) {
  std::string text = fmt::format("tenure schedule {}\n", scheduleVersion);
  for (const auto &[choice, source, number] : schedule) {
    const std::string_view oneLine =
        std::string_view(source).substr(0, source.find_first_of("\r\n"));
    text += source.empty() ? write(choice) + "\n"
                           : fmt::format("{}  # in {}\n", write(choice), oneLine);
  }
  return text;
}

Schedule readSchedule(std::string_view text, std::string_view file) {
  llvm::StringRef rest = text;
  rest.consume_front("\xEF\xBB\xBF");
  Schedule schedule;
  std::uint32_t number = 0;
  const auto refuse = [&](std::string_view why) {
    throw Error(Errc::InvalidArgument, fmt::format("{}:{}: {}", file, std::max(number, 1U), why));
  };
  if (rest.contains('\0'))
    refuse("this is not UTF-8 text");
  unsigned version = 0;
  while (!rest.empty()) {
    ++number;
    const llvm::StringRef line = rest.take_until([](char c) { return c == '\n' || c == '\r'; });
    rest = rest.drop_front(line.size());
    rest.consume_front("\r");
    rest.consume_front("\n");
    auto [words, comment] = line.split('#');
    ChoiceReader reader(words);
    if (words.trim().empty())
      continue;
    if (version == 0) {
      if (!reader.take("tenure schedule") || !reader.number(version) || version == 0)
        refuse("expected 'tenure schedule 1', with which a schedule begins");
      if (version != scheduleVersion)
        refuse(fmt::format("its version is {}, and this tenure reads only {}", version,
                           scheduleVersion));
      continue;
    }
    comment = comment.trim();
    ScheduleLine &added = schedule.emplace_back(
        ScheduleLine{{}, comment.consume_front("in ") ? comment.str() : "", number});
    if (const std::string_view expected = reader.read(added.choice); !expected.empty())
      refuse(fmt::format("expected {}", expected));
  }
  if (version == 0)
    refuse("expected 'tenure schedule 1', but the file has nothing in it");
  return schedule;
}

Schedule readScheduleFile(const std::string &path) {
  constexpr std::uintmax_t mostBytes = std::uintmax_t{64} << 20;
  std::error_code ignored;
  if (std::filesystem::is_character_file(path, ignored) ||
      (std::filesystem::is_regular_file(path, ignored) &&
       std::filesystem::file_size(path) > mostBytes))
    throw Error(Errc::InvalidArgument, path + ": it is larger than the limit of 64 MiB");
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    throw Error(Errc::InvalidArgument, path + ": cannot read it: " + file.getError().message());
  return readSchedule((*file)->getBuffer(), path);
}

} // namespace tenure::properties
