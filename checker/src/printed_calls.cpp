#include "printed_calls.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace tenure::checker {
namespace {

bool isBlank(char c) { return c == ' ' || c == '\t'; }
bool isWordCharacter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

/// The query with these parameters, if it is one that affects lifetimes.
const Function *queryAbout(std::span<const Parameter> parameters) {
  const std::string_view property = parameters.size() == 4 ? wordAt(parameters[1].value) : "";
  if (property == "OL_QUEUE_INFO_EMPTY")
    return findFunction(queuePoll);
  if (property == "OL_EVENT_INFO_IS_COMPLETE")
    return findFunction(eventPoll);
  if (property == "OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS")
    return findFunction(globalAddress);
  return nullptr;
}

} // namespace

std::string_view wordAt(std::string_view text) {
  const auto *start = std::ranges::find_if_not(text, isBlank);
  return {start, std::find_if_not(start, text.end(), isWordCharacter)};
}

std::optional<Address> Parameter::address() const {
  const std::string_view word = wordAt(value);
  return word == "nullptr" ? 0 : parseAddress(word);
}

std::size_t Parameter::number() const {
  const std::string_view word = wordAt(value);
  std::size_t number = 0;
  std::from_chars(word.begin(), word.end(), number);
  return number;
}

void PrintedCalls::gap(std::uint64_t line) {
  if (validator_)
    analyzer_.note("gap",
                   fmt::format("calls are missing or garbled at line {}, so nothing that happened "
                               "before it is held against the calls after it",
                               line));
  validator_ = nullptr;
  counted_ = false;
  cut_ = true;
}

void PrintedCalls::finish() {
  if (validator_ && validator_->tracker().starts() != 0)
    analyzer_.note("end",
                   fmt::format("the text ends before the last olShutDown, so it cannot show leaks: "
                               "{} objects are alive at its end",
                               validator_->tracker().alive().size()));
}

/// An address in freed memory may be the host's by now, unless the call says it is the device's.
void PrintedCalls::touch(CallRecord &call, Address pointer, const Parameter *side) const {
  validator_->tracker().addPointer(call, pointer, [&](const Object &freed) {
    return side == nullptr || side->address() == freed.device;
  });
}

/// Returns false if a handle cannot be read. Devices are left out: their listing is not printed.
bool PrintedCalls::readParameters(CallRecord &call, const PrintedCall &printed) const {
  const std::span<const Role> roles = printed.roles;
  for (std::size_t at = 0; at < roles.size(); ++at) {
    const Role role = roles[at];
    const Parameter &parameter = printed.parameters[at];
    if (role == Role::Type)
      call.deviceOnly = wordAt(parameter.value) == "OL_ALLOC_TYPE_DEVICE";
    else if (role == Role::Size)
      call.size = parameter.number();
    else if (role == Role::Answer)
      call.answer = parameter.target().number() != 0 || wordAt(parameter.target().value) == "true";
    const std::optional<HandleKind> kind =
        role == Role::Events ? HandleKind::Event : handleKindOf(role);
    if (role == Role::Side || (!kind && role != Role::Made && role != Role::Pointer))
      continue;
    const auto address =
        (role == Role::Events || role == Role::Made ? parameter.target() : parameter).address();
    if (!address)
      return false;
    if (role == Role::Device)
      call.device = *address;
    else if (role == Role::Made)
      call.made = *address;
    else if (role == Role::Pointer)
      touch(call, *address, roles[at + 1] == Role::Side ? &printed.parameters[at + 1] : nullptr);
    else if (*address != 0)
      call.handles.push_back({*kind, *address, {}});
  }
  return true;
}

/// The tracker counts one start. How many more there are is known only if the first was seen.
void PrintedCalls::countStarts(CallRecord &call, bool ok, bool isLast) {
  const bool running = validator_->tracker().starts() != 0;
  if (call.effect == Effect::Start && ok) {
    starts_ = running ? starts_ + 1 : 1;
    counted_ = counted_ || !running;
  }
  if (call.effect == Effect::Stop && running && ok)
    isLast = isLast || (counted_ && --starts_ == 0);
  if (running && (call.effect == Effect::Start || (call.effect == Effect::Stop && !isLast)))
    call.effect = Effect::Query;
}

void PrintedCalls::open(const Function &function) {
  validator_ = analyzer_.validator(0, {.refuses = false, .midway = true});
  if (infoOf(function.op).effect == Effect::Start && !cut_) {
    counted_ = true;
    starts_ = 0;
  } else if (!cut_) {
    analyzer_.note("start", "the text starts after olInit, so objects made earlier are taken to be "
                            "alive, and may have leaked unseen");
  }
}

bool PrintedCalls::add(PrintedCall printed) {
  if (const Function *query = queryAbout(printed.parameters)) {
    printed.function = query;
    printed.roles = query->roles(Api::Llvm22);
  }
  const Function &function = *printed.function;
  const std::uint64_t line = printed.line;
  if (!validator_)
    open(function);
  CallRecord call{.site = {.position = line},
                  .size = infoOf(function.op).effect == Effect::LocateGlobal ? 1U : 0U,
                  .began = line * 1000,
                  .ended = (line * 1000) + 500,
                  .result = std::string(printed.result)};
  function.describe(call);
  const bool ok = printed.result == success;
  if (!readParameters(call, printed)) {
    gap(line);
    return false;
  }
  // The driver has given out an address that is in use, so a destroy call is missing.
  if (const Ref holder = validator_->tracker().find(call.made);
      ok && call.effect == Effect::Create && holder && !holder->isDestroyed() &&
      holder->kind != HandleKind::Symbol) {
    gap(line);
    add(printed);
    return false;
  }
  // The driver refuses to free what it does not know, so that does not show that the object
  // existed.
  if (!ok && call.effect == Effect::Destroy && !call.handles.empty() &&
      !validator_->tracker().find(call.handles.back().address))
    call.handles.pop_back();
  countStarts(call, ok, printed.isLast);
  if (printed.roles.size() == 3 && printed.roles[1] == Role::Events &&
      printed.parameters[2].number() > 1) {
    analyzer_.note(
        "events",
        fmt::format("olWaitEvents prints only its first event, so all earlier work counts "
                    "as finished on line {} and after each such call",
                    line));
    validator_->tracker().finishAll(0);
  }
  const std::size_t adopted = validator_->tracker().adopted();
  analyzer_.begin(*validator_, call);
  analyzer_.end(*validator_, call);
  if (validator_->tracker().adopted() != adopted && counted_)
    analyzer_.note("adopted",
                   fmt::format("line {} uses an object that the text does not show being made; "
                               "such objects are taken to be alive",
                               line));
  return true;
}

} // namespace tenure::checker
