#include "ci.h"

#include "tenure/error.h"
#include "tenure/properties/report.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <algorithm>
#include <cstring>
#include <fstream>

namespace tenure::tool::ci {
namespace {

std::vector<Check> checks;
std::string summary;

bool failed(const Check &check) { return check.status != Clean; }

const std::string &storyOf(const Check &check) {
  return check.details.empty() ? check.message : check.details;
}

/// `text` as text in XML or HTML. Neither can hold control characters or other bytes than UTF-8.
std::string markup(const std::string &text) {
  std::string plain = llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
  std::ranges::replace_if(
      plain, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; }, '?');
  std::string escaped;
  llvm::raw_string_ostream out(escaped);
  llvm::printHTMLEscaped(plain, out);
  return escaped;
}

/// `text` with each of `special` written as in a URL, which is how a workflow command takes them.
std::string encoded(std::string_view text, std::string_view special) {
  std::string all;
  for (const char c : text)
    all += special.find(c) == std::string_view::npos ? std::string(1, c)
                                                     : fmt::format("%{:02X}", c & 0xFF);
  return all;
}

std::string junit(const std::string &command) {
  const auto failures = std::ranges::count(checks, Found, &Check::status);
  const auto passes = std::ranges::count(checks, Clean, &Check::status);
  std::string xml =
      fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                  "<testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\">\n",
                  command, checks.size(), failures, std::ssize(checks) - failures - passes);
  for (const Check &check : checks) {
    xml += fmt::format(R"(<testcase classname="{}" name="{}">)", command, markup(check.name));
    if (failed(check))
      xml += fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)",
                         check.status == Found ? "failure" : "error", markup(check.title),
                         markup(check.message), markup(check.details));
    xml += "</testcase>\n";
  }
  return xml +
         fmt::format("<system-out>{}</system-out>\n</testsuite>\n</testsuites>\n", markup(summary));
}

/// On standard error, which the runner reads too, because standard output may be JSON.
void annotate() {
  constexpr std::string_view inData = "%\r\n";
  constexpr std::string_view inProperty = "%\r\n:,";
  std::fflush(stdout); // An annotation must start a line, in a log that has both streams.
  for (const Check &check : checks)
    if (failed(check))
      fmt::print(stderr, "::{} {}{}title={}::{}\n",
                 check.status == Inconclusive ? "warning" : "error",
                 check.file.empty() ? "" : fmt::format("file={},", encoded(check.file, inProperty)),
                 check.line == 0 ? "" : fmt::format("line={},", check.line),
                 encoded(check.title, inProperty), encoded(storyOf(check), inData));
}

/// All that a user wrote stands in `pre` elements, inside which Markdown means nothing.
std::string jobSummary(const std::string &command) {
  constexpr std::size_t mostBytes = 500'000; // GitHub drops a step's summary past 1 MiB.
  std::string page = fmt::format("### {}: {}\n\n", command,
                                 std::ranges::any_of(checks, failed) ? "failed" : "clean");
  std::size_t leftOut = 0;
  const auto add = [&](const std::string &text) {
    const std::string block = fmt::format("<pre>{}</pre>\n\n", markup(text));
    if (page.size() + block.size() > mostBytes)
      ++leftOut;
    else if (!text.empty())
      page += block;
  };
  add(summary);
  for (const Check &check : checks)
    if (failed(check))
      add(storyOf(check));
  return leftOut == 0 ? page : fmt::format("{}{} more are in the log.\n\n", page, leftOut);
}

} // namespace

void add(Check check) { checks.push_back(std::move(check)); }

void summarise(std::string text) { summary = std::move(text); }

void publish(const Arguments &arguments, const std::string &command, int status) {
  if (status != Clean && std::ranges::none_of(checks, failed))
    add({.name = command,
         .status = BadInput,
         .title = "error",
         .message = fmt::format("the exit status is {}", status)});
  else if (checks.empty())
    add({.name = command});
  if (!arguments.junit.empty())
    properties::writeWhole(arguments.junit, junit(command));
  if (!arguments.github)
    return;
  annotate();
  if (const char *path = std::getenv("GITHUB_STEP_SUMMARY"); path != nullptr && *path != '\0')
    if (!(std::ofstream(path, std::ios::app) << jobSummary(command) << std::flush))
      throw Error(Errc::InvalidArgument,
                  fmt::format("cannot write {}: {}", path, std::strerror(errno)));
}

} // namespace tenure::tool::ci
