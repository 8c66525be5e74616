// How the generator draws where a next step stands, what it does, and which earlier step it is
// aimed at. random_steps.cpp then draws its operands.
#include "generator_state.h"

#include <algorithm>

namespace tenure::properties {
namespace {

using model::Verb;

struct Follower {
  Verb first, next;
  unsigned percent;
};

// clang-format off
/// Steps that often follow one another, on the same objects. Memory, events and bundles show their
/// bugs only at the end of such a chain, which independent draws seldom complete.
constexpr auto followers = std::to_array<Follower>({
    {Verb::Gate, Verb::Transfer, 30},    {Verb::Transfer, Verb::Task, 25},
    {Verb::Buffer, Verb::Store, 50},     {Verb::Slice, Verb::Store, 50},
    {Verb::Store, Verb::Peek, 25},       {Verb::Store, Verb::Store, 20},
    {Verb::Peek, Verb::Store, 25},       {Verb::Hold, Verb::Store, 30},
    {Verb::Gate, Verb::Store, 30},       {Verb::Move, Verb::Access, 20},
    {Verb::Context, Verb::Allocate, 30}, {Verb::Queue, Verb::Allocate, 20},
    {Verb::Free, Verb::Drop, 25},        {Verb::Drop, Verb::Context, 12},
    {Verb::Allocate, Verb::Inspect, 25}, {Verb::Allocate, Verb::Allocate, 30},
    {Verb::Allocate, Verb::Fill, 55},    {Verb::Allocate, Verb::Compute, 40},
    {Verb::Fill, Verb::Event, 30},       {Verb::Fill, Verb::Copy, 45},
    {Verb::Fill, Verb::Fetch, 40},       {Verb::Compute, Verb::Copy, 25},
    {Verb::Compute, Verb::Fetch, 50},    {Verb::Copy, Verb::Fetch, 60},
    {Verb::Fetch, Verb::Free, 25},       {Verb::Free, Verb::Allocate, 30},
    {Verb::Launch, Verb::Event, 25},     {Verb::Call, Verb::Event, 35},
    {Verb::Event, Verb::Await, 50},      {Verb::Event, Verb::Poll, 20},
    {Verb::Event, Verb::Wait, 20},       {Verb::Await, Verb::Fetch, 30},
    {Verb::Await, Verb::Wait, 55},       {Verb::Poll, Verb::Check, 20},
    {Verb::Bundle, Verb::Build, 35},     {Verb::Compile, Verb::Link, 30},
    {Verb::Build, Verb::Kernel, 45},     {Verb::Link, Verb::Kernel, 45},
    {Verb::Kernel, Verb::Run, 45},       {Verb::Prepare, Verb::Run, 30},
    {Verb::Write, Verb::Read, 25},       {Verb::Compile, Verb::Compile, 30},
    {Verb::Bundle, Verb::Link, 30},      {Verb::Wait, Verb::Poll, 15}});

/// Steps that work on the same state from two sides. So does any step with itself, or with a drop.
constexpr auto rivals = std::to_array<std::pair<Verb, Verb>>({
    {Verb::Open, Verb::Join},      {Verb::Open, Verb::Transfer},  {Verb::Join, Verb::Task},
    {Verb::Store, Verb::Peek},     {Verb::Store, Verb::Access},   {Verb::Peek, Verb::Access},
    {Verb::Move, Verb::Store},     {Verb::Visit, Verb::Peek},     {Verb::Hold, Verb::Store},
    {Verb::Join, Verb::Transfer},  {Verb::Join, Verb::Store},     {Verb::Status, Verb::Transfer},
    {Verb::Visit, Verb::Access},   {Verb::Move, Verb::Access},    {Verb::Task, Verb::Transfer},
    {Verb::Free, Verb::Allocate},  {Verb::Allocate, Verb::Fill},  {Verb::Free, Verb::Inspect},
    {Verb::Unload, Verb::Launch},  {Verb::Unload, Verb::Load},    {Verb::Unload, Verb::Id},
    {Verb::Unload, Verb::Run},     {Verb::Unload, Verb::Bundle},  {Verb::Unload, Verb::Build},
    {Verb::Unload, Verb::Prepare}, {Verb::Unload, Verb::Read},    {Verb::Unload, Verb::List},
    {Verb::Load, Verb::Launch},    {Verb::Load, Verb::List},      {Verb::Wait, Verb::Launch},
    {Verb::Wait, Verb::Run},       {Verb::Wait, Verb::Call},      {Verb::Wait, Verb::Poll},
    {Verb::Wait, Verb::Await},     {Verb::Wait, Verb::Check},     {Verb::Poll, Verb::Launch},
    {Verb::Event, Verb::Launch},   {Verb::Build, Verb::Launch},   {Verb::Queue, Verb::Drop},
    {Verb::Fill, Verb::Fetch},     {Verb::Write, Verb::Read},     {Verb::Default, Verb::Context}});
// clang-format on

} // namespace

model::StepPosition GeneratorState::drawPlace(Rng &rng) const {
  if (place_.block == 0) {
    const unsigned later = features_.large ? 5 : 20;
    const bool opens = threads_ > 1 && (steps_ >= (features_.graph ? 7U : 3U) || racesAtStart_) &&
                       rng.percent(blocks_ == 0 ? 40 : later);
    return opens ? StepPosition{blocks_ + 1, 1} : StepPosition{};
  }
  if (stepsInThread_ < 4 && rng.percent(50))
    return place_;
  const bool another = place_.thread == 1 || (place_.thread < threads_ && rng.percent(60));
  return another ? StepPosition{place_.block, static_cast<std::uint8_t>(place_.thread + 1)}
                 : StepPosition{};
}

bool GeneratorState::draws(Verb verb) const {
  const auto row = static_cast<std::size_t>(verb);
  return weightsSoFar_[row] != (row == 0 ? 0 : weightsSoFar_[row - 1]);
}

Verb GeneratorState::drawVerb(Rng &rng) const {
  const unsigned draw = rng.below(weightsSoFar_.back());
  return static_cast<Verb>(std::ranges::upper_bound(weightsSoFar_, draw) - weightsSoFar_.begin());
}

/// A step that goes for what an earlier thread of the block works on.
std::optional<GeneratorState::Aim> GeneratorState::drawRival(StepPosition place, Rng &rng) const {
  const bool starts = place.thread != place_.thread;
  if (!contends_ || place.thread < 2 || !rng.percent(starts ? 85 : 30))
    return std::nullopt;
  const std::size_t others = recent_.size() - (starts ? 0 : stepsInThread_);
  const model::Step &target = recent_[rng.below(static_cast<unsigned>(others))];
  if (rng.percent(20))
    return Aim{drawVerb(rng), &target};
  std::vector<Verb> verbs{target.verb, target.verb};
  if (!target.uses.empty() && draws(Verb::Drop))
    verbs.push_back(Verb::Drop);
  for (const auto &[one, other] : rivals)
    if (const Verb rival = one == target.verb ? other : one;
        (one == target.verb || other == target.verb) && draws(rival))
      verbs.insert(verbs.end(), 2, rival);
  return Aim{rng.pick(verbs), &target};
}

GeneratorState::Aim GeneratorState::drawAim(StepPosition place, Rng &rng) const {
  const auto has = [&](Kind kind) {
    return std::ranges::any_of(
        objects_, [&](const Object &each) { return each.kind == kind && each.usableAt(place); });
  };
  if (const std::optional<Aim> rival = drawRival(place, rng))
    return *rival;
  // Little can happen without these, so a case gets them early and gets them back soon.
  if (rng.percent(place.block == 0 ? 85 : 30)) {
    if (std::ranges::none_of(libraries_, [](const Library &each) { return each.state.loaded; }))
      return {Verb::Load};
    if (!has(Kind::Context) && !has(Kind::Queue))
      return {draws(Verb::Default) && rng.percent(50) ? Verb::Default : Verb::Context};
    if (!has(Kind::Queue))
      return {Verb::Queue};
    if (features_.graph && !has(Kind::GraphQueue) && has(Kind::Context))
      return {rng.percent(50) ? Verb::Ordered : Verb::Concurrent};
    if (features_.buffers && !has(Kind::Buffer))
      return {Verb::Buffer};
  }
  if (racesAtExit_ && place.block != 0 && steps_ > 6 && rng.percent(12))
    return {Verb::Exit};
  if (recent_.empty())
    return {drawVerb(rng)};
  // What has just worked may have left a short way past the check for exit.
  if (beforeExit_ && rng.percent(40))
    return {beforeExit_->verb, &*beforeExit_};
  const model::Step &latest = recent_.back();
  for (const auto &[first, next, percent] : followers)
    if (first == latest.verb && draws(next) && rng.percent(percent))
      return {next, &latest};
  return {drawVerb(rng), rng.percent(25) ? &latest : nullptr};
}

} // namespace tenure::properties
