#include "notes.h"

#include <fmt/core.h>

#include <csignal>
#include <fstream>
#include <unistd.h>

namespace tenure::checker {

void Notes::beginRun() {
  if (!std::ofstream(folder_ + "/notes"))
    report::cannotWrite(folder_ + "/notes");
  read_ = 0;
  stacks_.clear();
  found_.clear();
  injected_.reset();
}

void Notes::catchUp() {
  std::ifstream file(folder_ + "/notes");
  file.seekg(static_cast<std::streamoff>(read_));
  Record record;
  // A line without its end is still being written.
  for (std::string line; std::getline(file, line) && !file.eof(); read_ += line.size() + 1)
    if (record.parse(line.data()))
      take(record);
}

bool Notes::endRun(std::uint64_t failing, int signal) {
  catchUp();
  // A program may answer an error by aborting, but not by dying of what it then does.
  if (injected_ &&
      (signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE)) {
    const std::string message =
        fmt::format("the program dies of SIG{} after a call failed", sigabbrev_np(signal));
    found_.push_back({.first = {{model::Rule::Crash, message, {}}, {*injected_}}, .times = 1});
  }
  for (const Tally::Entry &each : found_)
    if (const auto [entry, isNew] = tally_.add(each.first, each.process, each.times); isNew) {
      failedCalls_.push_back(injected_ ? failing : 0);
      if (injected_ && each.first.rule != model::Rule::Crash)
        entry.first.scenes.push_back(*injected_);
    }
  return injected_.has_value();
}

Verdict Notes::verdict() {
  Verdict verdict{.calls = calls_, .notes = {problems_.begin(), problems_.end()}};
  for (std::size_t i = 0; i < failedCalls_.size(); ++i) {
    Finding finding = sources.finding(tally_.entries()[i]);
    finding.failedCall = failedCalls_[i];
    verdict.add(std::move(finding), outputs_);
  }
  if (started_ == 0)
    verdict.notes.emplace_back("the program did not load liboffload, so nothing was checked");
  return verdict;
}

mock::Site Notes::site(std::uint64_t process, std::string_view call, std::uint64_t thread,
                       std::uint64_t stack) {
  const Function *function = findFunction(call);
  return {function != nullptr ? function->name : "", 0, static_cast<std::uint32_t>(thread),
          stacks_[{process, stack}]};
}

void Notes::takeFinding(const Record &record) {
  const std::uint64_t process = record["pid"].number;
  Breach breach{
      {static_cast<model::Rule>(record["finding"].number), std::string(record["message"].text), {}},
      {}};
  const std::vector<Record::Field> parts = record.all("scenes");
  for (std::size_t i = 0; i + 3 < parts.size(); i += 4)
    breach.scenes.push_back(
        {std::string(parts[i].text),
         site(process, parts[i + 1].text, parts[i + 2].number, parts[i + 3].number)});
  found_.push_back({std::move(breach), process, record["times"].number});
  if (const std::uint64_t question = record["asks"].number) {
    const char *answer =
        isSuppressed(sources.finding(found_.back()), outputs_.suppressions) ? "yes" : "no";
    if (symlink(answer, fmt::format("{}/{}-{}", folder_, process, question).c_str()) != 0) {
      problems_.insert(fmt::format("cannot write in {}: {}", folder_, std::strerror(errno)));
      unlink((folder_ + "/notes").c_str()); // Which ends the wait.
    }
  }
}

void Notes::take(const Record &record) {
  const auto &[type, text, number] = record.fields().front();
  const std::uint64_t process = record["pid"].number;
  if (type == "tenure_trace") {
    ++started_;
  } else if (type == "exit") {
    ++exited_;
    calls_ += number;
  } else if (type == "stack") {
    stacks_[{process, number}] = sources.addStack(record);
  } else if (type == "problem") {
    problems_.emplace(text);
  } else if (type == "injected") {
    injected_ = {"a failure was returned",
                 site(process, text, record["tid"].number, record["from"].number)};
  } else if (type == "finding") {
    takeFinding(record);
  }
}

} // namespace tenure::checker
