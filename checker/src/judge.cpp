#include "judge.h"

namespace tenure::checker {

bool canBeWaived(model::Rule rule) {
  return rule == model::Rule::DestroyInFlight || rule == model::Rule::DestroyOrder ||
         rule == model::Rule::CrossContext;
}

Judge::Ruling Judge::begin(Deed &deed) {
  try {
    books_.before(deed);
  } catch (const Breach &breach) {
    const bool waived = report_(breach) && canBeWaived(breach.rule);
    if (deed.act == Act::Destroy && manner_.refuses && !waived)
      books_.spare(deed);
    else if (deed.act == Act::Destroy)
      books_.carryOut(deed);
    return waived ? Ruling{.waived = true} : Ruling{.refusal = breach.rule};
  }
  for (const mock::Ref &object : deed.results)
    report_(mock::Books::leakOf(*object, "shutdown"));
  return {};
}

void Judge::end(Deed &deed, std::string_view result) {
  deed.ok = result == success;
  books_.after(deed);
  // liboffload also stops by itself, partway through the exit of the process.
  if (result == uninitialized)
    report_({{model::Rule::AfterShutdown,
              std::string(deed.site.function) + " is called while liboffload is not running",
              {}},
             {{"it was called", deed.site}}});
}

std::vector<mock::Ref> Judge::exit() {
  std::vector<mock::Ref> left = books_.alive();
  for (const mock::Ref &object : left)
    report_(mock::Books::leakOf(*object, "exit"));
  if (books_.starts() != 0 && !manner_.midway)
    report_(books_.neverShutDown());
  return left;
}

std::pair<Tally::Entry &, bool> Tally::add(const Breach &breach, std::uint64_t process,
                                           std::uint64_t times) {
  std::string key(id(breach.rule));
  for (const Breach::Scene &scene : breach.scenes)
    key.append(scene.site.function).append(std::to_string(scene.site.stack));
  const auto [index, added] = indexes_.try_emplace(std::move(key), entries_.size());
  if (added)
    entries_.push_back({breach, process, 0});
  entries_[index->second].times += times;
  return {entries_[index->second], added};
}

} // namespace tenure::checker
