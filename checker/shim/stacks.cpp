#include "stacks.h"

#include "tenure/scheduler/stack_log.h"

#include <algorithm>
#include <array>
#include <bit>
#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

namespace tenure::checker {
namespace {

constexpr std::size_t deepest = 32;

struct Stack {
  struct Frame {
    const std::uintptr_t *slot;
    std::uintptr_t returnAddress;
  };

  Caller caller;
  std::uint64_t unloads;
  std::uint32_t number, depth;
  std::array<Frame, deepest> frames;
};

/// No destructor: calls also come from those of other thread-local objects.
thread_local struct {
  std::array<Stack, 32> stacks;
  std::size_t next;
} known;

/// Each slot is read only if those below it matched, so it is in a frame that exists.
[[gnu::no_sanitize("address")]] bool isCurrent(const Stack &stack) {
  for (std::size_t i = 0; i < stack.depth; ++i)
    if (*stack.frames[i].slot != stack.frames[i].returnAddress)
      return false;
  return true;
}

_Unwind_Reason_Code addFrame(_Unwind_Context *context, void *data) {
  Stack &stack = *static_cast<Stack *>(data);
  const std::uintptr_t address = _Unwind_GetIP(context);
  if (address != 0 &&
      (stack.depth != 0 || address == std::bit_cast<std::uintptr_t>(stack.caller.returnAddress)))
    stack.frames[stack.depth++] = {
        std::bit_cast<const std::uintptr_t *>(_Unwind_GetCFA(context)) - 1, address};
  return stack.depth < stack.frames.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
}

} // namespace

std::uint64_t unloadsSoFar() {
  std::uint64_t unloads = 0;
  const auto first = [](dl_phdr_info *info, std::size_t, void *count) {
    *static_cast<std::uint64_t *>(count) = info->dlpi_subs;
    return 1;
  };
  dl_iterate_phdr(first, &unloads);
  return unloads;
}

std::vector<std::uintptr_t> callsFrom(std::uintptr_t first, const void *boundary) {
  std::vector<std::uintptr_t> calls;
  _Unwind_Backtrace(
      [](_Unwind_Context *context, void *all) {
        auto &found = *static_cast<std::vector<std::uintptr_t> *>(all);
        found.push_back(_Unwind_GetIP(context));
        return found.size() < 2 * deepest ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &calls);
  calls.erase(calls.begin(), std::ranges::find(calls, first));
  if (calls.empty())
    return {first};
  dl_find_object library{};
  _dl_find_object(const_cast<void *>(boundary), &library);
  calls.erase(std::find_if(calls.begin() + 1, calls.end(),
                           [&](std::uintptr_t call) {
                             return call == 0 ||
                                    (std::bit_cast<void *>(call) >= library.dlfo_map_start &&
                                     std::bit_cast<void *>(call) < library.dlfo_map_end);
                           }),
              calls.end());
  return calls;
}

std::string placeOf(std::uintptr_t address) {
  std::array<char, PATH_MAX + 32> buffer;
  return std::string(scheduler::placeOf(address - 1, buffer));
}

std::uint32_t currentStack(Caller caller, StackNamer name) {
  const std::uint64_t unloads = unloadsSoFar();
  auto &[stacks, next] = known;
  for (const Stack &stack : stacks)
    if (stack.caller.frame == caller.frame && stack.caller.returnAddress == caller.returnAddress &&
        stack.unloads == unloads && isCurrent(stack))
      return stack.number;
  Stack stack{.caller = caller, .unloads = unloads};
  _Unwind_Backtrace(addFrame, &stack);
  std::array<std::uintptr_t, deepest> addresses{};
  std::ranges::transform(stack.frames, addresses.begin(), &Stack::Frame::returnAddress);
  stack.number = name(std::span(addresses).first(stack.depth), unloads);
  stacks[next++ % stacks.size()] = stack;
  return stack.number;
}

void forgetStacks() { known = {}; }

} // namespace tenure::checker
