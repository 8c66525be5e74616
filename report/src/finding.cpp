#include "tenure/report/finding.h"

#include "tenure/error.h"
#include "tenure/models/probe.h"
#include "tenure/report/output_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace tenure::report {
namespace {

std::string describeExcerpts(std::span<const Excerpt> excerpts) {
  std::size_t width = 0;
  for (const Excerpt &excerpt : excerpts)
    width = std::max(width, std::min<std::size_t>(excerpt.text.size(), 40));
  std::string table;
  for (const auto &[number, text, notes, row] : excerpts)
    table += notes.empty()
                 ? fmt::format("{:>3}  {}\n", number, text)
                 : fmt::format("{:>3}  {:{}}    {}\n", number, text, width, fmt::join(notes, "; "));
  return table;
}

std::string describeEvents(std::span<const Event> events) {
  const bool severalThreads = std::ranges::any_of(
      events, [&](const Event &event) { return event.thread != events.front().thread; });
  std::string text;
  for (const Event &event : events) {
    text += fmt::format(
        "  {}{}{}\n", heading(event),
        severalThreads && event.thread != 0 ? fmt::format(" in thread {}", event.thread) : "",
        event.line != 0 ? fmt::format(", on line {} of the trace", event.line) : "");
    for (const Frame &frame : event.stack)
      text += "    " + describe(frame) + "\n";
  }
  return text;
}

} // namespace

model::Rule ruleNamed(std::string_view id, std::string_view attempt) {
  const auto found = std::ranges::find(model::rules(), id, &model::RuleInfo::id);
  if (found == model::rules().end())
    throw Error(Errc::InvalidArgument,
                fmt::format("{} '{}': 'tenure rules' lists no such rule", attempt, id));
  return found->rule;
}

std::string describe(const Frame &frame) {
  const std::string where =
      frame.line != 0 ? fmt::format("{}:{}", frame.file, frame.line) : frame.place;
  return frame.function.empty() ? where : frame.function + " at " + where;
}

std::string heading(const Event &event) {
  return event.call.empty() ? event.title : event.title + " by " + event.call;
}

std::string describe(const Finding &finding) {
  if (!finding.storedText.empty())
    return finding.storedText;
  std::string text =
      fmt::format("{}: {}\n{}{}", id(finding.rule), finding.message,
                  describeExcerpts(finding.excerpts), describeEvents(finding.events));
  for (const std::string &note : finding.notes)
    text += fmt::format("note: {}\n", note);
  if (finding.times > 1)
    text += fmt::format("  and {} more like it\n", finding.times - 1);
  if (finding.failedCall != 0)
    text += fmt::format("  to see it again: --fail {}\n", finding.failedCall);
  if (!finding.reproducer)
    return text;
  const Reproducer &reproducer = *finding.reproducer;
  if (reproducer.shrunkFrom != 0)
    text += fmt::format("shrunk from {} {} to {}\n", reproducer.shrunkFrom,
                        reproducer.program.empty() ? "steps" : "choices", reproducer.steps);
  if (!reproducer.seenOnGpu.empty())
    text += reproducer.needsGpu ? "found on the GPU; the mock does not show it\n"
                                : "found on the GPU; the mock shows it too\n";
  return reproducer.repeats ? text : text + "it did not repeat when it was replayed\n";
}

std::string describeWithReplay(const Finding &finding) {
  return describe(finding) +
         (finding.reproducer ? "replay: " + replayCommand(*finding.reproducer) + "\n" : "");
}

std::string shellWord(const std::string &text) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::strchr("_-./+:@", c) != nullptr;
  };
  if (!text.empty() && std::ranges::all_of(text, plain))
    return text;
  std::string quoted = "'";
  for (const char c : text)
    quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string shellPath(const std::string &path) {
  return shellWord(path.starts_with('-') ? "./" + path : path);
}

std::string replayCommand(const Reproducer &reproducer) {
  std::string command = "tenure replay " + reproducer.options + shellPath(reproducer.file);
  if (!reproducer.program.empty())
    command += " --";
  for (const std::string &word : reproducer.program)
    command += " " + shellWord(word);
  return command;
}

void save(Finding &finding, const std::filesystem::path &folder) {
  Reproducer &reproducer = finding.reproducer.value();
  const std::string stem =
      folder / fmt::format("{}-{:04x}", id(finding.rule), model::probe::tag(reproducer.text) >> 16);
  // The comment comes last, so that the lines keep the numbers that were reported.
  const auto commented = [&](const std::string &text, std::string_view message) {
    return fmt::format("{}# {}: {}\n", text, id(finding.rule),
                       message.substr(0, message.find_first_of("\r\n")));
  };
  if (!reproducer.seenOnGpu.empty())
    writeWhole(stem + ".gpu" + reproducer.extension,
               commented(reproducer.seenOnGpu, "as it was seen on the GPU"));
  writeWhole(stem + reproducer.extension, commented(reproducer.text, finding.message));
  reproducer.file = stem + reproducer.extension;
}

Suppression::Suppression(std::string_view written) {
  const std::string_view name = written.substr(0, written.find(':'));
  rule = ruleNamed(name, "cannot suppress");
  text = written.substr(std::min(name.size() + 1, written.size()));
}

bool Suppression::matches(const Finding &finding) const {
  const auto isDigit = [](char c) { return c >= '0' && c <= '9'; };
  // "main.c:1" must not match "main.c:12".
  const auto has = [&](const std::string &within) {
    for (std::size_t at = 0; (at = within.find(text, at)) != std::string::npos; ++at)
      if (text.empty() || !isDigit(text.back()) || !isDigit(within[at + text.size()]))
        return true;
    return false;
  };
  const auto inEvent = [&](const Event &event) {
    return has(event.call) || std::ranges::any_of(event.stack, [&](const Frame &frame) {
             return has(describe(frame));
           });
  };
  return finding.rule == rule &&
         (has(finding.message) || std::ranges::any_of(finding.events, inEvent));
}

bool isSuppressed(const Finding &finding, std::span<const Suppression> suppressions) {
  return std::ranges::any_of(suppressions,
                             [&](const Suppression &each) { return each.matches(finding); });
}

} // namespace tenure::report
