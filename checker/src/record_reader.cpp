// Reads tenure's own traces.
#include "trace_analyzer.h"

#include <fmt/core.h>

#include <ranges>

namespace tenure::checker {
namespace {

std::string_view trimmed(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
}

class RecordReader final : public TraceReader {
public:
  RecordReader(TraceAnalyzer &analyzer, std::string file)
      : analyzer_(analyzer), file_(std::move(file)) {}

  void read(std::span<char> line, std::uint64_t number) override {
    const std::string_view text = trimmed({line.data(), line.size()});
    if (text.empty() || text.starts_with("```"))
      return;
    if (broken_ != 0)
      refuseBroken();
    number_ = number;
    if (!record_.parse(line.data())) {
      broken_ = number; // It may be the last, and cut off.
      return;
    }
    anyRecord_ = true;
    const std::string_view type = record_.type();
    if (type == "call")
      call();
    else if (type == "return")
      returned();
    else if (type == "stack")
      process().stacks[record_["stack"].number] = analyzer_.stacks.addStack(record_);
    else if (type == "source")
      analyzer_.stacks.addSource(record_);
    else if (type == "finding")
      analyzer_.addFinding({record_, [&](std::uint64_t stack) { return process().stacks[stack]; }},
                           number);
    else if (type == "tenure_trace")
      start();
    else if (type == "exit")
      exit();
    else
      refuse(number, fmt::format("a trace has no '{}' lines", type));
  }

  void gap(std::uint64_t number) override {
    analyzer_.note("gap",
                   fmt::format("lines are missing at line {}, so nothing that happened before "
                               "it is held against the calls after it",
                               number));
    processes_.clear();
    broken_ = 0;
  }

  void finish() override {
    if (broken_ != 0 && !anyRecord_)
      refuseBroken();
    if (broken_ != 0)
      analyzer_.note("cut", fmt::format("line {} is cut off, and is passed over", broken_));
    for (auto &[id, process] : processes_)
      abandon(id, process);
  }

private:
  struct Process {
    std::unique_ptr<Validator> validator;
    bool midway = false;
    std::unordered_map<std::uint64_t, std::uint32_t> stacks;
    /// The calls that have not returned, innermost last.
    std::vector<CallRecord> open;
  };

  [[noreturn]] void refuse(std::uint64_t line, std::string_view why) const {
    throw Error(Errc::InvalidArgument, fmt::format("{}:{}: {}", file_, line, why));
  }

  [[noreturn]] void refuseBroken() const {
    refuse(broken_, "expected one JSON object, of strings, whole numbers and lists of those");
  }

  Process &process() {
    const std::uint64_t id = record_["pid"].number;
    Process &found = processes_[id];
    if (!found.validator) {
      found.validator = analyzer_.validator(id, {.midway = true});
      found.midway = true;
      analyzer_.note(
          "start", fmt::format("the start of process {} is missing, so objects made before line {} "
                               "are taken to be alive, and may have leaked unseen",
                               id, number_));
    }
    return found;
  }

  /// For a process that ended without an exit, or whose end is missing.
  void abandon(std::uint64_t id, Process &process) {
    for (CallRecord &call : process.open) {
      analyzer_.note("open", fmt::format("{} on line {} never returns", call.site.function,
                                         call.site.position));
      analyzer_.end(*process.validator, call);
    }
    if (process.validator->tracker().starts() != 0)
      analyzer_.note("end", fmt::format("the trace ends before process {} exits, so it cannot show "
                                        "leaks: {} objects are alive at its end",
                                        id, process.validator->tracker().alive().size()));
  }

  void start() {
    if (const std::uint64_t version = record_["tenure_trace"].number; version != traceVersion)
      refuse(number_, fmt::format("the trace has version {}, and only version {} can be read",
                                  version, traceVersion));
    const std::uint64_t id = record_["pid"].number;
    Process &process = processes_[id];
    if (process.validator)
      abandon(id, process);
    process = {.validator = analyzer_.validator(id, {})};
    analyzer_.stacks.symbolizer.trustFilesUntil(record_["unix_ns"].number);
  }

  void call() {
    Process &caller = process();
    const Function *function = findFunction(record_["call"].text);
    if (function == nullptr)
      refuse(number_, fmt::format("liboffload has no function '{}'", record_["call"].text));
    const auto stack = caller.stacks.find(record_["from"].number);
    CallRecord call{.site = {.position = number_,
                             .thread = static_cast<std::uint32_t>(record_["tid"].number),
                             .stack = stack == caller.stacks.end() ? 0 : stack->second},
                    .process = record_["pid"].number,
                    .began = record_["ns"].number};
    call.ended = call.began;
    call.waived = record_["waived"].number != 0;
    function->describe(call);
    if (!readCall(record_, call))
      refuse(number_, "expected an address such as \"0x1f00\"");
    // How many starts went before is not known, so neither is which shutdown is the last.
    if (caller.midway && (call.effect == Effect::Start || call.effect == Effect::Stop))
      call.effect = Effect::Query;
    analyzer_.begin(*caller.validator, call);
    constexpr std::size_t mostOpen = 4096;
    if (caller.open.size() == mostOpen)
      refuse(number_, "more than the limit of 4096 calls are under way at once");
    caller.open.push_back(std::move(call));
  }

  void returned() {
    Process &caller = process();
    const auto found =
        std::ranges::find_if(caller.open | std::views::reverse,
                             [thread = record_["tid"].number](const CallRecord &call) {
                               return call.site.thread == thread;
                             });
    if (found == caller.open.rend()) {
      if (caller.midway)
        return;
      refuse(number_, "a call returns that was not made");
    }
    CallRecord &call = *found;
    call.result = record_["return"].text;
    call.ended = std::max(call.began, record_["ns"].number);
    call.made = parseAddress(record_["made"].text).value_or(0);
    call.answer = record_["done"].number != 0;
    if (call.effect == Effect::LocateGlobal)
      call.size = record_["size"].number;
    analyzer_.end(*caller.validator, call);
    caller.open.erase(std::next(found).base());
  }

  void exit() {
    const std::uint64_t id = record_["pid"].number;
    const std::uint64_t time = record_["ns"].number;
    const auto thread = static_cast<std::uint32_t>(record_["tid"].number);
    const auto isOwn = [&](const CallRecord &call) { return call.site.thread == thread; };
    if (std::ranges::any_of(process().open, isOwn)) // It exits from inside that call.
      abandon(id, process());
    else
      analyzer_.exit(*process().validator, {.site = {.position = number_, .thread = thread},
                                            .process = id,
                                            .began = time,
                                            .ended = time});
    processes_.erase(id);
  }

  TraceAnalyzer &analyzer_;
  std::string file_;
  Record record_;
  std::uint64_t number_ = 0, broken_ = 0;
  bool anyRecord_ = false;
  std::map<std::uint64_t, Process> processes_;
};

} // namespace

bool isRecord(std::string_view line) {
  if (line.find("\"tenure_trace\"") != std::string_view::npos)
    return true;
  if (!trimmed(line).starts_with('{'))
    return false;
  std::string copy(line);
  Record record;
  return record.parse(copy.data()) && !record["pid"].key.empty() &&
         (record.type() == "stack" ||
          (record.type() == "call" && record["call"].text.starts_with("ol")));
}

std::unique_ptr<TraceReader> recordReader(TraceAnalyzer &analyzer, const std::string &file) {
  return std::make_unique<RecordReader>(analyzer, file);
}

} // namespace tenure::checker
