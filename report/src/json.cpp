#include "tenure/report/json.h"

#include <fmt/core.h>

namespace tenure::report {
namespace {

bool printed = false;

Json eventToJson(const Event &event) {
  Json stack = Json::array();
  for (const Frame &frame : event.stack)
    stack.push_back({{"function", orNull(frame.function)},
                     {"file", orNull(frame.file)},
                     {"line", orNull(frame.line)},
                     {"place", frame.place}});
  return {{"role", event.title},
          {"call", orNull(event.call)},
          {"thread", orNull(event.thread)},
          {"trace_line", orNull(event.line)},
          {"stack", stack}};
}

Json findingToJson(const Finding &finding) {
  Json json{{"rule", id(finding.rule)}, {"message", finding.message}};
  if (const std::optional<Reproducer> &reproducer = finding.reproducer)
    json.update({{"kind", orNull(finding.kind)},
                 {"story", describe(finding)},
                 {"line", orNull(reproducer->line)},
                 {"steps", reproducer->steps},
                 {"switches", reproducer->switches},
                 {"shrunk_from", orNull(reproducer->shrunkFrom)},
                 {"repeats", reproducer->repeats},
                 {"seen_on_gpu", orNull(reproducer->seenOnGpu)},
                 {"scenario", reproducer->text},
                 {"replay_options", reproducer->options},
                 {"file", reproducer->file},
                 {"replay", replayCommand(*reproducer)},
                 {"program", orNull(reproducer->program)},
                 {"output", orNull(finding.output)}});
  else
    json.update({{"process", orNull(finding.process)},
                 {"times", finding.times},
                 {"failed_call", orNull(finding.failedCall)}});
  Json &events = json["scenes"] = Json::array();
  for (const Event &event : finding.events)
    events.push_back(eventToJson(event));
  return json;
}

/// Zero or empty if the key is missing or null.
template <class Value = std::string> Value orEmpty(const Json &json, const char *key) {
  const auto found = json.find(key);
  return found == json.end() || found->is_null() ? Value{} : found->get<Value>();
}

Event eventFrom(const Json &json) {
  Event event{json.at("role"),
              orEmpty(json, "call"),
              orEmpty<std::uint32_t>(json, "thread"),
              orEmpty<std::uint64_t>(json, "trace_line"),
              {},
              {}};
  for (const Json &frame : json.at("stack"))
    event.stack.push_back({frame.at("place"), orEmpty(frame, "function"), orEmpty(frame, "file"),
                           orEmpty<std::uint32_t>(frame, "line")});
  return event;
}

Finding findingFrom(const Json &json) {
  const std::string file = json.at("file");
  Finding finding{.rule = ruleNamed(json.at("rule").get<std::string>(), "it has a finding of"),
                  .message = json.at("message"),
                  .reproducer =
                      Reproducer{.text = json.at("scenario"),
                                 .extension = std::filesystem::path(file).extension(),
                                 .file = file,
                                 .line = orEmpty<std::uint32_t>(json, "line"),
                                 .steps = json.at("steps"),
                                 .switches = json.at("switches"),
                                 .shrunkFrom = orEmpty<std::size_t>(json, "shrunk_from"),
                                 .repeats = json.at("repeats"),
                                 .options = json.at("replay_options"),
                                 .program = orEmpty<std::vector<std::string>>(json, "program"),
                                 .seenOnGpu = orEmpty(json, "seen_on_gpu")},
                  .output = orEmpty(json, "output"),
                  .kind = orEmpty(json, "kind"),
                  .storedText = json.at("story")};
  for (const Json &event : json.value("scenes", Json::array()))
    finding.events.push_back(eventFrom(event));
  return finding;
}

} // namespace

std::string text(const Json &json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

void print(const Json &json) {
  printed = true;
  fmt::print("{}", text(json));
}

bool hasPrinted() { return printed; }

Json toJson(std::span<const Finding> findings) {
  Json list = Json::array();
  for (const Finding &finding : findings)
    list.push_back(findingToJson(finding));
  return list;
}

std::vector<Finding> findingsFrom(const Json &list) {
  std::vector<Finding> findings;
  for (const Json &each : list.get_ref<const Json::array_t &>())
    findings.push_back(findingFrom(each));
  return findings;
}

} // namespace tenure::report
