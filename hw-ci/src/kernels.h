// The device code of the suites here. The bundle has it prebuilt.
#pragma once

#include "tenure/executor/prebuilt.h"

namespace tenure::hw {

inline executor::DeviceCode contractCode() {
  return {"contract", R"(
TENURE_GLOBAL(unsigned, counter, 100);
TENURE_KERNEL(add, unsigned *sum; unsigned term;) { __atomic_fetch_add(sum, term, __ATOMIC_RELAXED); }
TENURE_KERNEL(count, unsigned *out;) { *out = ++counter; }
TENURE_KERNEL(mix, char small; unsigned *to; short middle; const unsigned *from; unsigned long big;) {
  *to = *to * 31 + *from + small * 3 + middle * 5 + (big >> 32);
}
)"};
}

inline executor::DeviceCode importerCode() {
  return {"importer", R"(
TENURE_IMPORT unsigned scale(unsigned);
TENURE_GLOBAL(unsigned, calls, 0);
TENURE_KERNEL(call, unsigned *out;) { *out = scale(++calls); }
)",
          false};
}

inline executor::DeviceCode doublerCode() {
  return {"doubler", "TENURE_EXPORT unsigned scale(unsigned x) { return 2 * x; }", false};
}

inline executor::DeviceCode triplerCode() {
  return {"tripler", "TENURE_EXPORT unsigned scale(unsigned x) { return 3 * x; }", false};
}

} // namespace tenure::hw
