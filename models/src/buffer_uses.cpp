#include "tenure/models/buffer_uses.h"

namespace tenure::model {
namespace {

Cells within(Cells whole, Cells part) {
  if (part.count == 0)
    return whole;
  return {static_cast<std::uint8_t>(whole.first + part.first), part.count};
}

/// Of a buffer or a slice.
Cells cellsOf(const Script &script, Index object) {
  return within({0, bufferCells}, script.actions[object].step.cells);
}

} // namespace

Index bufferOf(const Script &script, Index object) {
  while (script.actions[object].step.verb != Verb::Buffer)
    object = script.actions[object].uses.front();
  return object;
}

std::vector<BufferUse> bufferUsesOf(const Script &script, Index step) {
  const Action &action = script.actions[step];
  std::vector<BufferUse> all;
  if (!action.step.is(StepInfo::UsesBuffer))
    return all;
  for (const Index used : action.uses)
    if (script.actions[used].made == ObjectKind::Buffer) {
      const Cells whole = cellsOf(script, used);
      all.push_back({bufferOf(script, used), whole, within(whole, action.step.cells),
                     action.step.number != 0 || !all.empty()});
    }
  return all;
}

std::string_view whyInvalid(const Script &script, Index step) {
  const Action &action = script.actions[step];
  const Verb verb = action.step.verb;
  if (verb == Verb::Slice && script.actions[action.uses.front()].step.verb == Verb::Slice)
    return "a slice has no slices";
  const std::vector<BufferUse> uses = bufferUsesOf(script, step);
  for (const BufferUse &use : uses)
    if (!use.whole.covers(use.cells))
      return "its cells end past those of the slice";
  if (verb == Verb::Move && uses.front().cells.count > uses.back().cells.count)
    return "the destination is smaller than the source";
  if ((verb == Verb::Access || verb == Verb::Hold) && action.step.flag && !uses.front().writes)
    return "an accessor that only reads cannot have no_init";
  return {};
}

} // namespace tenure::model
