#include "sycl/plan.h"

#include <fmt/core.h>

#include <set>

namespace tenure::properties {
namespace {

using model::Action;
using model::Index;
using model::ObjectKind;
using model::Verb;

/// The interpreter's word for the step, or nothing if it has no such step.
std::string_view wordFor(const Action &action, const model::Script &script,
                         const SyclParts &parts) {
  const model::Step &step = action.step;
  const auto usesA = [&](ObjectKind kind) { return script.actions[action.uses[0]].made == kind; };
  // clang-format off
  switch (step.flag || step.needsGraph() ? Verb::Fork : step.verb) {
  case Verb::Library:  return *step.image == model::ImageSpec{.kernels = step.image->kernels} ? "library" : "";
  case Verb::Load:     return "load";
  case Verb::Unload:   return "unload";
  case Verb::Context:  return "context";
  case Verb::Queue:    return "queue";
  case Verb::Launch:   return step.library.empty() ? "" : "launch";
  case Verb::Compute:  return step.library.empty() ? "" : "compute";
  case Verb::Wait:     return usesA(ObjectKind::Event) ? "wait-event" : "wait";
  case Verb::Drop:     return usesA(ObjectKind::Memory) ? "free" : "drop";
  case Verb::Event:    return "event";
  case Verb::Await:    return "await";
  case Verb::Poll:     return parts.polls ? "poll" : "";
  case Verb::Allocate: return action.makesPageable() ? "" : "allocate";
  case Verb::Free:     return "free";
  case Verb::Fill:     return parts.fills ? "fill" : "";
  case Verb::Fetch:    return parts.copies ? "fetch" : "";
  case Verb::Exit:     return action.block == 0 ? "exit" : "";
  default:             return "";
  }
  // clang-format on
}

/// The position of the library's declaration.
std::size_t declarationOf(const model::Script &script, const std::string &library) {
  const auto declares = [&](const Action &each) {
    return each.step.verb == Verb::Library && each.step.library == library;
  };
  return static_cast<std::size_t>(std::ranges::find_if(script.actions, declares) -
                                  script.actions.begin());
}

/// What a SYCL program may not do, or a runtime need not allow unless it claims to.
class Limits {
public:
  Limits(const model::Script &script, const SyclClaims &claims)
      : script_(script), claims_(claims) {}

  /// Why the action may not follow those that were given before, or nothing.
  std::string_view add(const Action &action) {
    const model::Step &step = action.step;
    if (std::exchange(exited_, step.verb == Verb::Exit))
      return "nothing can follow an exit";
    if (action.block != block_) {
      block_ = action.block;
      for (Work &work : inFlight_)
        work.thread = 0;
      ownerInBlock_.clear();
    }
    if (step.verb == Verb::Library && !claims_.sharedNames)
      for (const std::string &kernel : step.image->kernels)
        if (!kernels_.insert(kernel).second)
          return "a second library has one of its kernels, which needs --claim shared-names";
    if (step.verb == Verb::Launch || step.verb == Verb::Compute) {
      const model::Names &own =
          script_.actions[declarationOf(script_, step.library)].step.image->kernels;
      if (std::ranges::count(own, step.symbol) == 0)
        return "a library can launch only its own kernels";
      if (!loaded_.contains(action.library))
        return "the library is not loaded";
      inFlight_.push_back({action.uses.back(), action.library, action.thread});
    }
    if ((step.verb == Verb::Queue || step.verb == Verb::Allocate) &&
        std::ranges::count(script_.actions[action.context].step.devices, action.device) == 0)
      return "the device is not in the context";
    if (step.verb == Verb::Load)
      loaded_.insert(action.library);
    if (step.verb == Verb::Unload)
      loaded_.erase(action.library);
    const std::string_view why = whyNotShared(action);
    return why.empty() ? whyNotInFlight(action) : why;
  }

private:
  struct Work {
    Index queue, library;
    std::uint8_t thread;
  };

  std::string_view whyNotShared(const Action &action) {
    const auto isAnothers = [&](Index object) {
      return ownerInBlock_.try_emplace(object, action.thread).first->second != action.thread;
    };
    if (!action.uses.empty() && script_.actions[action.uses[0]].made == ObjectKind::Memory) {
      if (isAnothers(action.uses[0]))
        return "two threads use one allocation";
      if (action.uses.size() == 2 && script_.actions[action.uses[0]].device != action.device)
        return "the allocation is another device's";
    }
    const auto unloads = [&](const Action &other) {
      return other.block == action.block && other.thread != action.thread &&
             other.step.verb == Verb::Unload && other.library == action.library;
    };
    if (action.symbol != model::none && std::ranges::any_of(script_.actions, unloads))
      return "it runs a library's code while another thread unloads that";
    return "";
  }

  std::string_view whyNotInFlight(const Action &action) {
    const Verb verb = action.step.verb;
    if (verb == Verb::Fill)
      inFlight_.push_back({action.uses.back(), model::none, action.thread});
    if (verb == Verb::Wait)
      std::erase_if(inFlight_, [&](const Work &work) {
        return work.queue == action.uses[0] && work.thread == action.thread;
      });
    const auto isUnder = [&](const Work &work) {
      return verb == Verb::Exit || (verb == Verb::Unload && work.library == action.library) ||
             (verb == Verb::Drop && work.queue == action.uses[0]);
    };
    const auto dropsItsQueue = [&](const Action &other) {
      return other.block == action.block && other.thread != action.thread &&
             other.step.verb == Verb::Drop && other.uses[0] == action.uses.back();
    };
    const bool submits = verb == Verb::Launch || verb == Verb::Compute || verb == Verb::Fill;
    if (!claims_.workInFlight && (std::ranges::any_of(inFlight_, isUnder) ||
                                  (submits && std::ranges::any_of(script_.actions, dropsItsQueue))))
      return "something goes while its work is in flight, which needs --claim work-in-flight";
    return "";
  }

  const model::Script &script_;
  const SyclClaims &claims_;
  std::set<std::string> kernels_;
  std::set<Index> loaded_;
  std::vector<Work> inFlight_;
  std::map<Index, std::uint8_t> ownerInBlock_;
  std::uint32_t block_ = 0;
  bool exited_ = false;
};

} // namespace

std::optional<std::string> whyNotForSycl(const Scenario &scenario, const SyclParts &parts,
                                         const SyclClaims &claims) {
  const model::Script script = scenario.resolve();
  Limits limits(script, claims);
  for (std::size_t at = 0; at < scenario.lines.size(); ++at) {
    const scenario::Line &line = scenario.lines[at];
    const Action &action = script.actions[at];
    const std::string_view why = !line.choices.empty()
                                     ? "its choices belong in a schedule, and not in 'with' lines"
                                 : wordFor(action, script, parts).empty() ? "it has no such step"
                                                                          : limits.add(action);
    if (!why.empty())
      return fmt::format("{}: --sycl cannot run '{}': {}", line.number, scenario::write(line.step),
                         why);
  }
  return std::nullopt;
}

std::string planOf(const Scenario &scenario, SyclKit &kit, const SyclClaims &claims,
                   std::uint32_t stopsAt) {
  const model::Script script = scenario.resolve();
  // Only its event can show that work is over once its queue is gone.
  const bool keepsEvents = std::ranges::any_of(script.actions, [&](const Action &action) {
    return action.step.verb == Verb::Event ||
           (claims.workInFlight && action.step.verb == Verb::Drop &&
            script.actions[action.uses[0]].made == ObjectKind::Queue);
  });
  const auto stop = std::ranges::find(scenario.lines, stopsAt, &scenario::Line::number);
  std::string plan = fmt::format("{:d} {}\n", keepsEvents,
                                 stop != scenario.lines.end() ? stop - scenario.lines.begin() : -1);
  for (std::size_t at = 0; at < script.actions.size(); ++at) {
    const Action &action = script.actions[at];
    const model::Step &step = action.step;
    if (step.verb == Verb::Library) {
      const auto image = std::ranges::find(script.images, step.library, &model::Image::owner);
      plan += fmt::format("library {} {}\n", at, kit.library(step, image->tag));
      continue;
    }
    const auto used = [&](std::size_t which) {
      return which < action.uses.size() ? std::int64_t{action.uses[which]} : -1;
    };
    const std::size_t library = declarationOf(script, step.library);
    std::ptrdiff_t which = step.verb == Verb::Allocate ? step.number : 0;
    std::uint32_t value = step.verb == Verb::Fill ? filledByte(step) : 1U << action.device;
    for (const std::uint8_t device : step.devices)
      value |= 1U << device;
    if (!step.symbol.empty()) {
      const model::Names &kernels = script.actions[library].step.image->kernels;
      which = std::ranges::find(kernels, step.symbol) - kernels.begin();
      value = model::probe::value(0, model::probe::spare, model::probe::input(at, false));
    }
    plan += fmt::format("{} {} {} {} {} {} {} {} {}\n", wordFor(action, script, kit.parts()), at,
                        action.block, action.thread, used(0), used(1), library, which, value);
  }
  return plan;
}

} // namespace tenure::properties
