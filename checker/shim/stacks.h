#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tenure::checker {

/// An entry point's own frame, and where it returns to.
struct Caller {
  const void *frame;
  const void *returnAddress;
};

/// Gives a stack its number. Its frames are `FILE+0xOFFSET`, innermost first.
using StackNamer = std::uint32_t (*)(const std::vector<std::string> &frames);

/// The number of the stack above `caller`. Unwinding costs about as much as a launch, so a thread
/// remembers its latest stacks, and knows one again by the return addresses that are in its slots.
/// It takes the loader's lock on its list of libraries.
std::uint32_t currentStack(Caller caller, StackNamer name);

/// The calling thread's stacks get new numbers.
void forgetStacks();

} // namespace tenure::checker
