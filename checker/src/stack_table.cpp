#include "stack_table.h"

#include "tenure/report/stack.h"

#include <algorithm>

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

RecordedFinding::RecordedFinding(const Record &record,
                                 const std::function<std::uint32_t(std::uint64_t)> &numberOf)
    : finding{.rule = report::ruleNamed(record["finding"].text, "cannot read a finding"),
              .message = std::string(record["message"].text),
              .process = record["pid"].number,
              .times = record["times"].number} {
  const std::vector<Record::Field> parts = record.all("notes");
  for (std::size_t i = 0; i + 3 < parts.size(); i += 4) {
    finding.events.push_back({.title = std::string(parts[i].text),
                              .call = std::string(parts[i + 1].text),
                              .thread = static_cast<std::uint32_t>(parts[i + 2].number)});
    stacks.push_back(numberOf(parts[i + 3].number));
  }
}

report::Finding StackTable::withStacks(RecordedFinding recorded) {
  std::vector<report::Event> &events = recorded.finding.events;
  const bool ofAccess = std::ranges::any_of(events, &std::string::empty, &report::Event::call);
  for (std::size_t i = 0; i < events.size(); ++i) {
    events[i].stack = frames(recorded.stacks[i]);
    if (ofAccess) {
      events[i].stack = report::withoutRuntime(std::move(events[i].stack));
      events[i].thread = 0;
    }
  }
  return std::move(recorded.finding);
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
