#pragma once

#include "tenure/models/observation.h"

namespace tenure::executor {

/// What a subject of `tenure/subject.h` can do beyond the steps that are `Basic`.
struct ExtraSteps {
  bool events = false, memory = false, exit = false;
  /// A context may have several devices, and a queue or an allocation may name one.
  bool severalDevices = false;
  model::DeviceSet devices{~0ULL};

  /// Whether it takes any step with that verb.
  bool has(model::Verb verb) const {
    using enum model::Verb;
    if (verb == Event || verb == Await)
      return events;
    if (verb == Allocate || verb == Free || verb == Fill || verb == Copy || verb == Fetch ||
        verb == Compute)
      return memory;
    return verb == Exit ? exit : info(verb).is(model::StepInfo::Basic);
  }

  bool takes(const model::Step &step, bool inBlock) const {
    using enum model::Verb;
    const std::size_t mostDevices = severalDevices ? devices.size() : step.verb == Context ? 1 : 0;
    for (const std::uint8_t device : step.devices)
      if (!devices[device])
        return false;
    return has(step.verb) && step.devices.size() <= mostDevices &&
           (!step.image || *step.image == model::ImageSpec{.kernels = step.image->kernels}) &&
           (!step.flag || step.verb == Free || step.is(model::StepInfo::Basic)) &&
           (step.verb != Allocate || step.number != model::pageableMemory) &&
           (step.verb != Exit || (!inBlock && step.uses.empty()));
  }

  /// `device` if it is one of `devices`, or else the next that is.
  std::uint8_t nearest(std::size_t device) const {
    while (!devices[device])
      device = (device + 1) % devices.size();
    return static_cast<std::uint8_t>(device);
  }
};

} // namespace tenure::executor
