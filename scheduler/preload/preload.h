// The scheduler as a library that is preloaded into an unchanged program.
#pragma once

#include "../hooks/hook.h"
#include "tenure/scheduler/channel.h"

namespace tenure::scheduler {

/// Null in a process that tenure has not started.
inline constinit Channel *channel = nullptr;

/// Whether the program has instrumented code.
inline constinit bool isInstrumented = false;

// Each of these is called once in the server, so that no case pays for it.
void prepareHeap();
void prepareThreads();
void prepareProbes();

/// Puts the calling process under the scheduler, with the caller as its main thread.
void beginCase();
void beginMainThread();

/// Ends the case if instrumented code has leaked a block.
void checkLeaks();
/// Memory that is not the program's to read: the scheduler's heap, and the parts of other threads'
/// stacks that are not in use.
AddressRange ownHeap();
std::vector<AddressRange> unusedStacks();
/// Where the scheduler keeps the arguments of threads that have yet to run.
std::vector<AddressRange> unstartedArguments();

/// Whether `address` is in the C library or the loader. They hold locks that cannot be seen, so
/// their own calls are no scheduling points.
bool isInSystem(const void *address);

} // namespace tenure::scheduler
