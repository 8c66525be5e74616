#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace tenure::checker {

/// An entry point's own frame, and where it returns to.
struct Caller {
  const void *frame;
  const void *returnAddress;
};

/// Gives a number to the stack with these return addresses, innermost first.
using StackNamer = std::uint32_t (*)(std::span<const std::uintptr_t> frames, std::uint64_t unloads);

/// The call that returns to `address`, as `FILE+0xOFFSET`.
std::string placeOf(std::uintptr_t address);

/// The number of the stack above `caller`. Unwinding costs about as much as a launch, so a thread
/// remembers its latest stacks, and knows one again by the return addresses that are in its slots.
/// It takes the loader's lock on its list of libraries.
std::uint32_t currentStack(Caller caller, StackNamer name);

/// The return addresses on the caller's stack, from `first` outwards. They end before the library
/// that has `boundary`.
std::vector<std::uintptr_t> callsFrom(std::uintptr_t first, const void *boundary);

/// How many libraries have been unloaded. After that, an address may be another library's.
std::uint64_t unloadsSoFar();

/// The calling thread's stacks get new numbers.
void forgetStacks();

} // namespace tenure::checker
