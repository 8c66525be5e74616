/* An LLVM build has the header under this name, and an installation in offload/. */
#include "offload/OffloadAPI.h"
