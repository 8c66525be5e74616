// A library of its own, which is loaded just before the driver and adds the runtime's exit handler.
//
// A handler that is added before main begins runs when the loader finalises the library that added
// it. The loader finalises the runtime after every plugin that needs it, and so perhaps after the
// driver. Nothing needs this library, so it is finalised in the order of loading: before the
// driver.
#include "tenure/api.h"

#include <cstdlib>

extern "C" TENURE_API int tenureAtExit(void (*handler)()) { return std::atexit(handler); }
