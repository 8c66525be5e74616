#include "tenure/checker/verdict.h"

#include "tenure/error.h"

#include <fmt/core.h>

#include <algorithm>

namespace tenure::checker {

Suppression::Suppression(std::string_view written) {
  const std::string_view name = written.substr(0, written.find(':'));
  const auto found = std::ranges::find(model::rules(), name, &model::RuleInfo::id);
  if (found == model::rules().end())
    throw Error(Errc::InvalidArgument,
                fmt::format("cannot suppress '{}': 'tenure rules' lists no such rule", name));
  rule = found->rule;
  text = written.substr(std::min(name.size() + 1, written.size()));
}

bool Suppression::matches(const Finding &finding) const {
  const auto isDigit = [](char c) { return c >= '0' && c <= '9'; };
  // "main.c:1" is not in "main.c:12".
  const auto has = [&](const std::string &within) {
    for (std::size_t at = 0; (at = within.find(text, at)) != std::string::npos; ++at)
      if (text.empty() || !isDigit(text.back()) || !isDigit(within[at + text.size()]))
        return true;
    return false;
  };
  const auto inScene = [&](const Scene &scene) {
    return has(scene.call) || std::ranges::any_of(scene.stack, [&](const Frame &frame) {
             return has(describe(frame));
           });
  };
  return finding.rule == rule &&
         (has(finding.message) || std::ranges::any_of(finding.scenes, inScene));
}

bool Outputs::suppresses(const Finding &finding) const {
  return std::ranges::any_of(suppressions,
                             [&](const Suppression &known) { return known.matches(finding); });
}

void Verdict::add(Finding finding, const Outputs &outputs) {
  if (outputs.suppresses(finding))
    ++suppressed;
  else
    findings.push_back(std::move(finding));
}

std::string describe(const Frame &frame) {
  const std::string where =
      frame.line != 0 ? fmt::format("{}:{}", frame.file, frame.line) : frame.place;
  return frame.function.empty() ? where : frame.function + " at " + where;
}

std::string describe(const Finding &finding) {
  std::string text = fmt::format("{}: {}\n", id(finding.rule), finding.message);
  const bool threads = std::ranges::any_of(finding.scenes, [&](const Scene &scene) {
    return scene.thread != finding.scenes.front().thread;
  });
  for (const Scene &scene : finding.scenes) {
    text +=
        fmt::format("  {} by {}{}{}\n", scene.role, scene.call,
                    threads ? fmt::format(" in thread {}", scene.thread) : "",
                    scene.line != 0 ? fmt::format(", on line {} of the trace", scene.line) : "");
    for (const Frame &frame : scene.stack)
      text += "    " + describe(frame) + "\n";
  }
  if (finding.times > 1)
    text += fmt::format("  and {} more like it\n", finding.times - 1);
  if (finding.failedCall != 0)
    text += fmt::format("  to see it again: --fail {}\n", finding.failedCall);
  return text;
}

} // namespace tenure::checker
