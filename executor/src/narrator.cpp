#include "narrator.h"

#include "tenure/mock/light_image.h"
#include "tenure/models/devices.h"

#include <fmt/core.h>

#include <algorithm>

namespace tenure::executor {

/// Only a light image names its library.
std::string Narrator::ownerOf(std::string_view image) const {
  const std::string_view body = mock::posedBody(image).value_or("");
  if (!body.starts_with('U'))
    return "";
  const auto found =
      std::ranges::find(script_.images, mock::readUnits(body).front().tag, &model::Image::tag);
  return found == script_.images.end() ? "" : " from " + found->owner;
}

void Narrator::tell(Index step, const mock::Call &call, Status status) {
  const model::Action &action = script_.actions[step];
  if (!status.ok()) {
    log_.note(step, fmt::format("{} failed ({})", name(call.op), name(status.code)));
  } else if (call.op == Op::CreateProgram) {
    // Another runtime may build in a step that has no context, such as a load.
    const std::string place =
        action.context == model::none
            ? ""
            : fmt::format(" for {} on {}", script_.actions[action.context].step.made,
                          model::devices[action.device].name);
    log_.note(step,
              fmt::format("built {}{}{}", ledger_.labelOf(call.made), ownerOf(call.text), place));
  } else if (call.op == Op::DestroyProgram || call.op == Op::DestroyContext) {
    log_.note(step, "destroyed " + ledger_.labelOf(destroyedBy(call)));
  }
}

} // namespace tenure::executor
