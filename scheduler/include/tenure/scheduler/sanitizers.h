// What the harness tells ASan, if the program was linked with it.
#pragma once

#include <cstddef>

namespace tenure::scheduler::sanitizers {

bool hasAddressSanitizer();
void poison(const void *start, std::size_t size);
void unpoison(const void *start, std::size_t size);

} // namespace tenure::scheduler::sanitizers
