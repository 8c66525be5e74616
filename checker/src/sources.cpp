#include "sources.h"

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

} // namespace tenure::checker
