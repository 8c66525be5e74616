#include "stack_table.h"

namespace tenure::checker {

using report::Frame;

std::uint32_t StackTable::addStack(const Record &record) {
  std::vector<std::string> places;
  for (const Record::Field &frame : record.all("frames"))
    places.emplace_back(frame.text);
  const auto [entry, added] = numbers_.try_emplace(std::move(places), stacks_.size() + 1);
  if (added)
    stacks_.emplace_back(entry);
  return entry->second;
}

void StackTable::addSource(const Record &record) {
  const std::string place(record["source"].text);
  const std::vector<Record::Field> parts = record.all("frames");
  std::vector<Frame> frames;
  for (std::size_t i = 0; i + 2 < parts.size(); i += 3)
    frames.push_back({place, std::string(parts[i].text), std::string(parts[i + 1].text),
                      static_cast<std::uint32_t>(parts[i + 2].number)});
  symbolizer.resolved[place] = std::move(frames);
}

std::vector<Frame> StackTable::frames(std::uint32_t stack) {
  return stack == 0 ? std::vector<Frame>() : symbolizer.symbolize(stacks_.at(stack - 1)->first);
}

std::string StackTable::records() {
  for (std::uint32_t stack = 1; stack <= stacks_.size(); ++stack)
    frames(stack);
  std::string text;
  RecordWriter line;
  for (const auto &[place, frames] : symbolizer.resolved) {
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

} // namespace tenure::checker
