#include "command_order.h"

#include <algorithm>

namespace tenure::checker {
namespace {

/// Of a queue, or of an event as its queue was when it was made.
struct Position {
  std::uint64_t stream = 0;
  StreamClock clock;
};

} // namespace

bool Command::precedes(const Command &later) const {
  return seenAt < later.queuedAt ||
         std::ranges::any_of(
             later.follows,
             [&](const auto &entry) { return entry.first == stream && entry.second >= queuedAt; });
}

/// Also drops what the host has seen, so that a clock is no longer than the unseen streams.
void CommandOrder::join(StreamClock &into, const StreamClock &other) const {
  into.insert(into.end(), other.begin(), other.end());
  std::ranges::sort(into, std::greater());
  into.erase(std::ranges::unique(into, {}, &StreamClock::value_type::first).begin(), into.end());
  into.erase(std::ranges::remove_if(
                 into, [&](const auto &entry) { return !unseen_.contains(entry.first); })
                 .begin(),
             into.end());
}

StreamClock CommandOrder::awaitedBy(const CallRecord &call) {
  const Ref &event = call.object(HandleKind::Event);
  const Ref &awaited = event ? event : call.object(HandleKind::Queue);
  return awaited && (call.effect == Effect::Wait || call.effect == Effect::Poll)
             ? attached<Position>(*awaited).clock
             : StreamClock();
}

void CommandOrder::see(const StreamClock &clock) {
  for (const auto &[stream, number] : clock) {
    const auto found = unseen_.find(stream);
    if (found == unseen_.end())
      continue;
    for (auto &commands = found->second; !commands.empty() && commands.front()->queuedAt <= number;
         commands.pop_front())
      commands.front()->seenAt = now_;
    if (found->second.empty())
      unseen_.erase(found);
  }
}

void CommandOrder::after(const CallRecord &call, const StreamClock &awaited) {
  const Ref &queue = call.object(HandleKind::Queue);
  if (call.effect != Effect::Poll || call.answer)
    see(awaited);
  if (!call.ok || !queue)
    return;
  StreamClock &clock = attached<Position>(*queue).clock;
  if (call.effect == Effect::Create && !call.results.empty())
    attached<Position>(*call.results.front()).clock = clock;
  for (const CallRecord::Named &named : call.handles)
    if (call.effect == Effect::Enqueue && named.kind == HandleKind::Event)
      join(clock, attached<Position>(*named.object).clock);
}

std::shared_ptr<Command> CommandOrder::enqueue(const CallRecord &call) {
  const Ref &queue = call.object(HandleKind::Queue);
  Position alone;
  Position &position = queue ? attached<Position>(*queue) : alone;
  if (position.stream == 0)
    position.stream = ++streams_;
  auto command = std::make_shared<Command>();
  command->context = queue ? queue->context : nullptr;
  command->device = queue ? queue->device : call.device;
  command->stream = position.stream;
  command->queuedAt = ++now_;
  unseen_[position.stream].push_back(command);
  unfinished_.insert(now_);
  join(position.clock, {{position.stream, now_}});
  command->follows = position.clock;
  return command;
}

const std::shared_ptr<Command> &CommandOrder::host() {
  if (!host_ || host_->seenAt != now_) {
    host_ = std::make_shared<Command>();
    host_->name = "the host";
    host_->queuedAt = Command::never;
    host_->seenAt = now_;
    host_->releases = host_->acquires = Scope::System;
  }
  return host_;
}

} // namespace tenure::checker
