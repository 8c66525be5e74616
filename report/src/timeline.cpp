#include "tenure/report/timeline.h"

#include <fmt/core.h>

namespace tenure::report {

std::optional<Position> TimelineBuilder::pin(std::uint64_t process,
                                             const validation::CallOrigin &site,
                                             const std::string &objects) {
  if (site.function == nullptr || site.position == 0)
    return std::nullopt;
  Timeline::Row row = rowOf_(process, site);
  row.text = site.function + objects;
  row.afterGap = true;
  timeline.rows.try_emplace(site.position, std::move(row));
  return site.position;
}

std::size_t TimelineBuilder::lifeOf(std::uint64_t process, const validation::Ref &object) {
  if (const auto known = lives_.find(object); known != lives_.end())
    return known->second;
  const validation::Object &owner = object->owner();
  Timeline::Life life{.label = object->label(),
                      .address = fmt::format("{:#x}", object->address),
                      .begins = pin(process, object->made, " → " + object->label()),
                      .ends = pin(process, owner.destroyed, " " + owner.label())};
  const std::pair place(process, object->address);
  if (const auto last = latest_.find(place); last != latest_.end())
    life.follows = last->second;
  else if (object->predecessor) // No call that was added is about it.
    life.follows = lifeOf(process, object->predecessor);
  timeline.lives.push_back(std::move(life));
  return lives_[object] = latest_[place] = timeline.lives.size() - 1;
}

void TimelineBuilder::add(const validation::CallRecord &call, bool afterGap) {
  Timeline::Row &row = timeline.rows[call.site.position] = rowOf_(call.process, call.site);
  row.text = call.text();
  row.error = call.ok ? "" : call.result.empty() ? "never returned" : call.result;
  row.afterGap = afterGap;
  for (const validation::Ref &object : call.objects()) {
    const std::size_t life = lifeOf(call.process, object);
    timeline.lives[life].uses.push_back(call.site.position);
  }
}

} // namespace tenure::report
