// What instrumented host code does to the devices' memory.
#include "access_checks.h"
#include "process_state.h"
#include "scheduling.h"

#include <fmt/core.h>

namespace tenure::checker {
namespace {

/// Addresses that need no check, for as long as the generation lasts.
struct Harmless {
  std::uint64_t generation;
  Address begin, end;
};
/// By a hash of the place in the code.
thread_local std::array<Harmless, 32> harmless;

void reportPendingCopy(Actor &host, const Command &copy, Address site, AccessKind kind) {
  const char *verb = writes(kind) ? "wrote" : "read";
  host.reportFirst(
      site, 0,
      {{model::Rule::DataRace,
        fmt::format("a {} by the host races with a write by {}: no wait is between them",
                    writes(kind) ? "write" : "read", copy.name),
        {}},
       {{fmt::format("the host {} the memory", verb), Actor::stackFrom(site)},
        {copy.name + " wrote the memory", {.function = "", .stack = copy.queued.stack}}}});
}

/// Returns the addresses around that need no check, which may be none.
[[gnu::noinline]] Region check(AccessChecks &checks, Address site, Address address,
                               std::size_t size, scheduler::HostAccess access) {
  const SideScope uninterrupted(scheduler::Side::Service);
  ProcessState &state = processState();
  if (state.inherited)
    return {0, SIZE_MAX};
  Region region = checks.regionAt(address, /*orBeside=*/true);
  std::unique_lock inProcess(state.mutex);
  // Its addresses may be the heap's by now.
  if (region.owner && region.owner->isDestroyed() &&
      (region.owner->kind != HandleKind::Memory || region.owner->driverHandle == 0))
    return region;
  const bool mayRace = checks.order.anyUnseen() && access != scheduler::HostAccess::Atomic;
  const bool isQuiet = !checks.order.anyUnseen();
  const std::shared_ptr<Command> command =
      runningHostFunction != nullptr ? *runningHostFunction : checks.order.host();
  inProcess.unlock();

  std::shared_ptr<Command> copy;
  if (!region.owner) {
    copy = checks.takeRacingCopy(*command, address, size, region);
    if (!copy)
      return region;
  }
  const bool isDevices =
      region.owner && (region.owner->deviceOnly || region.owner->kind == HandleKind::Program);
  const bool isValid = region.shadow && !isDevices && region.contains(address, size);
  if (isValid && !mayRace)
    return isQuiet ? region : Region();

  const AccessKind kind =
      access == scheduler::HostAccess::Read ? AccessKind::Read : AccessKind::Write;
  const std::scoped_lock lock(checks);
  Actor host(checks.uses, command);
  // A loop takes one use for each of its places.
  std::uint32_t use = checks.uses.next();
  for (std::uint32_t back = use; back-- > std::max(checks.uses.floor(), std::max(use, 16U) - 16);)
    if (const Use &known = checks.uses[back];
        known.command == command && known.site == site && known.kind == kind) {
      use = back;
      break;
    }
  if (use == checks.uses.next())
    checks.uses.add({command, site, kind, Scope::System});
  using model::Rule;
  if (copy)
    reportPendingCopy(host, *copy, site, kind);
  else if (isValid)
    host.access(region, address - region.begin, size, use);
  else if (!region.shadow)
    host.report(Rule::UseAfterDestroy, use, size, region.owner,
                [&] { return "is in " + region.name() + ", which was freed"; });
  else if (isDevices)
    host.report(Rule::InaccessibleMemory, use, size, region.owner,
                [&] { return "is in " + region.name() + ", which only a device can reach"; });
  else
    host.report(Rule::OutOfBounds, use, size, region.owner,
                [&] { return describeOutside(region, address, size); });
  return {};
}

} // namespace

void checkHostAccess(const void *site, const volatile void *pointer, std::size_t size,
                     scheduler::HostAccess access) {
  // The checker may itself have called a program's instrumented `operator new`.
  if (CountedMutex::held != 0 || size == 0)
    return;
  static AccessChecks &checks = AccessChecks::get();
  const auto address = std::bit_cast<Address>(pointer);
  const std::uint64_t generation = checks.generation.load(std::memory_order_acquire);
  Harmless &known = harmless[std::bit_cast<Address>(site) / 8 % harmless.size()];
  if (known.generation == generation && address >= known.begin && address + size <= known.end)
    return;
  const int error = errno;
  ++CountedMutex::held;
  const Region region = check(checks, std::bit_cast<Address>(site), address, size, access);
  --CountedMutex::held;
  known = {generation, region.begin, region.begin + region.size};
  errno = error;
}

} // namespace tenure::checker
