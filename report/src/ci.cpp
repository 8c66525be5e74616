#include "tenure/report/ci.h"

#include "markup.h"
#include "tenure/report/stack.h"

#include <fmt/core.h>

#include <algorithm>

namespace tenure::report {
namespace {

/// `text` with each of `special` written as in a URL, which is how a workflow command takes them.
std::string percentEncoded(std::string_view text, std::string_view special) {
  std::string all;
  for (const char c : text)
    all += special.find(c) == std::string_view::npos ? std::string(1, c)
                                                     : fmt::format("%{:02X}", c & 0xFF);
  return all;
}

/// The reproducer's line if one is blamed, or else the user's innermost line in the last event.
Frame sourceOf(const Finding &finding) {
  Frame saved = finding.reproducer
                    ? Frame{.file = finding.reproducer->file, .line = finding.reproducer->line}
                    : Frame();
  if (saved.line == 0 && !finding.events.empty())
    for (const Frame &frame : finding.events.back().stack)
      if (frame.line != 0 && !isSystemSource(frame.file))
        return frame;
  return saved;
}

} // namespace

void CiReport::addPass(std::string name) { cases_.push_back({.name = std::move(name)}); }

void CiReport::addFinding(const Finding &finding) {
  const std::optional<Reproducer> &reproducer = finding.reproducer;
  cases_.push_back(
      {.name = reproducer ? reproducer->file : finding.message,
       .result = finding.repeats() ? Result::Failure : Result::Inconclusive,
       .type = std::string(id(finding.rule)),
       .message = finding.message,
       .details = describeWithReplay(finding) + (reproducer ? "\n" + reproducer->text : ""),
       .output = finding.output,
       .source = sourceOf(finding)});
}

void CiReport::addError(std::string name, const std::string &message, bool inconclusive) {
  cases_.push_back({.name = std::move(name),
                    .result = inconclusive ? Result::Inconclusive : Result::Error,
                    .type = inconclusive ? "inconclusive" : "error",
                    .message = message});
}

bool CiReport::failed() const {
  return std::ranges::count(cases_, Result::Pass, &TestCase::result) != std::ssize(cases_);
}

std::string CiReport::junit(const std::string &command) const {
  const auto failures = std::ranges::count(cases_, Result::Failure, &TestCase::result);
  const auto passes = std::ranges::count(cases_, Result::Pass, &TestCase::result);
  std::string xml =
      fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                  "<testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\">\n",
                  command, cases_.size(), failures, std::ssize(cases_) - failures - passes);
  for (const TestCase &test : cases_) {
    xml += fmt::format(R"(<testcase classname="{}" name="{}">)", command, escaped(test.name));
    if (test.result != Result::Pass)
      xml += fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)",
                         test.result == Result::Failure ? "failure" : "error", test.type,
                         escaped(test.message), escaped(test.details));
    if (!test.output.empty())
      xml += "<system-err>" + escaped(test.output) + "</system-err>";
    xml += "</testcase>\n";
  }
  return xml + "<system-out>" + escaped(summary) + "</system-out>\n</testsuite>\n</testsuites>\n";
}

std::string CiReport::annotations() const {
  constexpr std::string_view inData = "%\r\n";
  constexpr std::string_view inProperty = "%\r\n:,";
  std::string lines;
  for (const TestCase &test : cases_)
    if (const Frame &source = test.source; test.result != Result::Pass)
      lines += fmt::format(
          "::{} {}{}title={}::{}\n", test.result == Result::Inconclusive ? "warning" : "error",
          source.file.empty() ? "" : "file=" + percentEncoded(source.file, inProperty) + ",",
          source.line == 0 ? "" : fmt::format("line={},", source.line), test.type,
          percentEncoded(test.fullText(), inData));
  return lines;
}

/// All that a user wrote stands in `pre` elements, inside which Markdown means nothing.
std::string CiReport::jobSummary(const std::string &command) const {
  constexpr std::size_t mostBytes = 500'000; // GitHub drops a step's summary past 1 MiB.
  std::string page = fmt::format("### {}: {}\n\n", command, failed() ? "failed" : "clean");
  std::size_t leftOut = 0;
  const auto add = [&](const std::string &text) {
    const std::string block = fmt::format("<pre>{}</pre>\n\n", escaped(text));
    if (page.size() + block.size() > mostBytes)
      ++leftOut;
    else if (!text.empty())
      page += block;
  };
  add(summary);
  for (const TestCase &test : cases_)
    if (test.result != Result::Pass)
      add(test.fullText());
  return leftOut == 0 ? page : fmt::format("{}{} more are in the log.\n\n", page, leftOut);
}

} // namespace tenure::report
