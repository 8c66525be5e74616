// Finds the calls in the text that liboffload prints for OFFLOAD_TRACE=1:
//
//     ---> olCreateQueue(.Device = 0x5f20, .Queue = 0x7ffd84c0 (0x6a10))-> OL_SUCCESS
//
// It prints the name before the call and the rest after it, so other output, other threads' calls
// and those of a callback can come between. Of the last olShutDown it prints only the name, and
// after that nothing.
#include "printed_calls.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace tenure::checker {
namespace {

constexpr std::string_view arrow = "---> ol";
constexpr std::size_t none = std::string_view::npos;

/// A continuation line without its quote marks, or the `prefix` that a log puts before every line.
/// The numbers in a prefix, such as a time, may differ from line to line.
std::string_view withoutPrefix(std::string_view line, std::string_view prefix) {
  const auto isDigit = [](char c) { return c >= '0' && c <= '9'; };
  std::string_view rest = line;
  for (const char c : prefix) {
    if (!isDigit(c) && !rest.starts_with(c)) {
      rest = line;
      break;
    }
    rest = isDigit(c) ? std::string_view(std::ranges::find_if_not(rest, isDigit), rest.end())
                      : rest.substr(1);
  }
  return rest.substr(std::min(rest.find_first_not_of(" \t>"), rest.size()));
}

/// Splits `.A = 1, .B = (struct b){.x = 2, .y = 3}` at its own commas.
void split(std::string_view text, std::vector<Parameter> &parameters) {
  parameters.clear();
  int depth = 0;
  for (std::size_t at = 0, start = 0; at <= text.size() && !text.empty(); ++at) {
    const char c = at < text.size() ? text[at] : '\0';
    depth += c == '{' ? 1 : c == '}' ? -1 : 0;
    if (c != '\0' &&
        (c != ',' || depth != 0 ||
         text[std::min(text.find_first_not_of(" \t>", at + 1), text.size() - 1)] != '.'))
      continue;
    const std::string_view part = text.substr(start, at - start);
    parameters.push_back(
        {wordAt(part.substr(part.find('.') + 1)), part.substr(part.find('=') + 1)});
    start = at + 1;
  }
}

bool isNamedFor(Role role, std::string_view name) {
  const std::optional<HandleKind> kind = role == Role::Side ? std::nullopt : handleKindOf(role);
  if (kind == HandleKind::Memory)
    return name.ends_with("Address");
  // Without its first letter, which is a capital here.
  return !kind || name.ends_with(tenure::name(*kind).substr(1)) ||
         (kind == HandleKind::Symbol && name == "Kernel");
}

/// Whether this is a known name with another thread's output after it. In a newer function's name
/// a further word would follow, with a capital and then small letters.
bool isGarbled(std::string_view name) {
  if (findFunction(name) != nullptr)
    return false;
  for (std::size_t size = name.size() - 1; size != 0; --size)
    if (findFunction(name.substr(0, size)) != nullptr)
      return std::isupper(name[size]) == 0 || name.find('_') != none;
  return false;
}

class OffloadTextReader final : public TraceReader {
public:
  explicit OffloadTextReader(TraceAnalyzer &analyzer) : analyzer_(analyzer) {
    analyzer.note("text",
                  "OFFLOAD_TRACE shows neither stacks nor a launch's arguments, so memory that is "
                  "freed under a kernel is not seen; nor is an old handle whose address is in use "
                  "again, or a call after the last olShutDown");
  }

  void read(std::span<char> line, std::uint64_t number) override {
    std::string_view text(line.data(), line.size());
    number_ = number;
    text = text.substr(0, text.find_last_not_of(" \t") + 1);
    if (unfinished_.empty()) {
      if (const std::size_t call = text.find("--->"); call != none)
        prefix_ = text.substr(0, call);
      scan(text);
      return;
    }
    // A mail program or a terminal has wrapped the call, perhaps in the middle of a word. Blanks
    // mean nothing, except in the arrow, and the `>` of an arrow looks like a quote mark.
    std::string joined = std::exchange(unfinished_, "");
    if (joined.ends_with(")-") || joined.ends_with("---"))
      joined += '>';
    if (joined.ends_with("--->"))
      joined += ' ';
    joined += withoutPrefix(text, prefix_);
    if (joined.size() > 8192) {
      gap(number - 1);
      scan(text);
    } else {
      scan(joined);
    }
  }

  void gap(std::uint64_t number) override {
    calls_.gap(number);
    open_.clear();
    unfinished_.clear();
  }

  void finish() override {
    if (!open_.empty())
      analyzer_.note(
          "open",
          fmt::format("{} on line {} has no arguments and no result: the text is cut off, or "
                      "the program died in that call",
                      open_.back().name, open_.back().line));
    calls_.finish();
  }

private:
  /// A name whose arguments have not come yet.
  struct Open {
    std::string name;
    const Function *function;
    std::uint64_t line;
  };

  void scan(std::string_view text) {
    for (;;) {
      const std::size_t name = text.find(arrow);
      const std::string_view before = text.substr(0, name);
      const std::size_t list =
          open_.empty() ? none : std::min(before.find("(."), before.find("()->"));
      if (list != none) {
        const std::size_t close = before.find(")->", list);
        const std::string_view result = close == none ? "" : wordAt(before.substr(close + 3));
        if (result == success || result.starts_with("OL_ERRC_")) {
          returned(before.substr(list + 1, close - list - 1), result);
          text.remove_prefix(close + 3);
          continue;
        }
        if (name == none) {
          unfinished_ = text.substr(list);
          return;
        }
        gap(number_);
      }
      if (name == none) {
        // The line may end in the middle of an arrow, or of the start of the arguments.
        for (const std::string_view start : {"-", "--", "---", "--->", "---> o", "(", "()", "()-"})
          if (text.ends_with(start) && (start.starts_with("--->") || !open_.empty()))
            unfinished_ = start;
        return;
      }
      const std::string_view word = wordAt(text.substr(name + arrow.size() - 2));
      if (word.end() == text.end() && findFunction(word) == nullptr) {
        unfinished_ = text.substr(name);
        return;
      }
      text.remove_prefix(name + arrow.size() - 2 + word.size());
      entered(word, text);
    }
  }

  void entered(std::string_view name, std::string_view rest) {
    constexpr std::size_t mostOpen = 1024;
    if (name.starts_with("olShutDown") && !rest.starts_with('(')) {
      if (!open_.empty()) // What such a call destroyed would be taken for a leak.
        gap(open_.front().line);
      calls_.add({findFunction("olShutDown"), {}, {}, success, number_, /*isLast=*/true});
      return;
    }
    if (isGarbled(name))
      return gap(number_);
    if (open_.size() == mostOpen)
      gap(number_);
    open_.push_back({std::string(name), findFunction(name), number_});
  }

  /// The roles of the version whose parameters these are, if any's.
  const std::vector<Role> *fit(const Function *function) const {
    for (const liboffload::Version &version : liboffload::versions)
      if (function != nullptr && std::ranges::equal(function->roles(version.api), parameters_,
                                                    isNamedFor, {}, &Parameter::name))
        return &function->roles(version.api);
    return nullptr;
  }

  void returned(std::string_view list, std::string_view result) {
    split(list, parameters_);
    const auto fits = [&](const Open &open) { return fit(open.function) != nullptr; };
    const auto found = std::ranges::find_if(open_ | std::views::reverse, fits);
    if (found == open_.rend()) {
      const Function *last = open_.back().function;
      if (last == nullptr)
        analyzer_.note("unknown", open_.back().name + " is not known, and is passed over");
      if (last == nullptr || infoOf(last->op).effect == Effect::Query)
        open_.pop_back();
      else
        gap(number_);
      return;
    }
    const Function &function = *found->function;
    // Threads are in two calls that take the same parameters, and these could be either's.
    if (std::any_of(found, open_.rend(),
                    [&](const Open &open) { return open.function != &function && fits(open); })) {
      gap(number_);
      return;
    }
    open_.erase(std::next(found).base());
    if (!calls_.add({&function, *fit(&function), parameters_, result, number_}))
      open_.clear();
  }

  TraceAnalyzer &analyzer_;
  PrintedCalls calls_{analyzer_};
  std::uint64_t number_ = 0;
  std::vector<Open> open_;
  /// The start of a call whose line was wrapped, and what stood before the latest call on its line.
  std::string unfinished_, prefix_;
  std::vector<Parameter> parameters_;
};

} // namespace

bool isOffloadText(std::string_view line) { return line.find(arrow) != none; }

std::unique_ptr<TraceReader> offloadTextReader(TraceAnalyzer &analyzer) {
  return std::make_unique<OffloadTextReader>(analyzer);
}

} // namespace tenure::checker
