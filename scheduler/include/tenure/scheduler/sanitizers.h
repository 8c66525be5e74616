// What the harness tells whichever sanitizer the program was linked with. With none, all no-ops.
#pragma once

#include <cstddef>

namespace tenure::scheduler::sanitizers {

extern const bool hasThreadSanitizer;
bool hasAddressSanitizer();
void poison(const void *start, std::size_t size);
void unpoison(const void *start, std::size_t size);

/// From `hide` to `show`, TSan sees none of this thread's accesses and none of its synchronisation.
void hide();
void show();
/// What a thread did before `release` happens before what another does after `acquire`. Call them
/// while shown.
void release(const void *token);
void acquire(const void *token);

} // namespace tenure::scheduler::sanitizers
