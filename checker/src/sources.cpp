#include "sources.h"

#include <fmt/core.h>
#include <llvm/DebugInfo/Symbolize/Symbolize.h>

#include <filesystem>
#include <sys/stat.h>

namespace tenure::checker {
namespace {

bool isOlder(const std::string &file, std::uint64_t unixNanoseconds) {
  struct stat status{};
  return stat(file.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         std::cmp_less_equal((status.st_mtim.tv_sec * 1'000'000'000) + status.st_mtim.tv_nsec,
                             unixNanoseconds);
}

std::string known(const std::string &text) {
  return text == llvm::DILineInfo::BadString ? "" : text;
}

} // namespace

Sources::Sources() : symbolizer_(std::make_unique<llvm::symbolize::LLVMSymbolizer>()) {}
Sources::~Sources() = default;

std::uint32_t Sources::addStack(const Record &record) {
  std::vector<std::string> places;
  for (const Record::Field &frame : record.all("frames"))
    places.emplace_back(frame.text);
  const auto [entry, added] = numbers_.try_emplace(std::move(places), stacks_.size() + 1);
  if (added)
    stacks_.emplace_back(entry);
  return entry->second;
}

void Sources::addSource(const Record &record) {
  const std::string place(record["source"].text);
  const std::vector<Record::Field> parts = record.all("frames");
  std::vector<Frame> frames;
  for (std::size_t i = 0; i + 2 < parts.size(); i += 3)
    frames.push_back({place, std::string(parts[i].text), std::string(parts[i + 1].text),
                      static_cast<std::uint32_t>(parts[i + 2].number)});
  resolved_[place] = std::move(frames);
}

const std::vector<Frame> &Sources::resolve(const std::string &place) {
  std::vector<Frame> &frames = resolved_[place];
  const std::size_t plus = place.rfind('+');
  const std::string file = place.substr(0, plus);
  const std::optional<Address> offset = parseAddress(std::string_view(place).substr(plus + 1));
  if (frames.empty() && offset && isOlder(file, trusted_)) {
    if (auto found = llvm::expectedToOptional(symbolizer_->symbolizeInlinedCode(
            file, {*offset, llvm::object::SectionedAddress::UndefSection})))
      for (std::uint32_t i = 0; i < found->getNumberOfFrames(); ++i) {
        const llvm::DILineInfo &line = found->getFrame(i);
        frames.push_back(
            {place, known(line.FunctionName),
             line.Line != 0 ? std::filesystem::path(line.FileName).lexically_normal().string() : "",
             line.Line});
      }
  }
  if (frames.empty())
    frames.push_back({.place = place});
  return frames;
}

std::vector<Frame> Sources::frames(std::uint32_t stack) {
  std::vector<Frame> all;
  if (stack != 0)
    for (const std::string &place : stacks_.at(stack - 1)->first) {
      std::ranges::copy(resolve(place), std::back_inserter(all));
      if (all.back().function == "main")
        break;
    }
  return all;
}

std::string Sources::records() {
  for (std::uint32_t stack = 1; stack <= stacks_.size(); ++stack)
    frames(stack);
  std::string text;
  Line line;
  for (const auto &[place, frames] : resolved_) {
    line.put("source", place).list("frames");
    // The names of templates can be of any length, and a trace's lines cannot.
    for (const Frame &frame : std::span(frames).first(std::min<std::size_t>(frames.size(), 64)))
      line.put("", std::string_view(frame.function).substr(0, 4096))
          .put("", frame.file)
          .put("", frame.line);
    text += line.endList().finish();
  }
  return text;
}

Finding Sources::finding(const Tally::Entry &entry) {
  Finding finding{entry.first.rule, entry.first.message, entry.process, entry.times, {}};
  for (const auto &[role, site] : entry.first.scenes)
    finding.scenes.push_back({role, site.function, site.thread, site.position, frames(site.stack)});
  return finding;
}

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

bool admit(Verdict &verdict, Finding finding, const Outputs &outputs) {
  const bool suppressed = std::ranges::any_of(
      outputs.suppressions, [&](const Suppression &known) { return known.matches(finding); });
  suppressed ? void(++verdict.suppressed) : verdict.findings.push_back(std::move(finding));
  return !suppressed;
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
