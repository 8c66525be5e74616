// The entry point as only LLVM 23 has it.
#include "dropin.h"

namespace tenure::dropin {

const Api api = Api::Llvm23;

// clang-format off
TENURE_ENTRY(olMemAllocAligned, (ol_device_handle_t device, ol_alloc_type_t type, std::size_t size,
                                 std::size_t alignment, void **memory),
  pointer(memory);
  *memory = allocate(ownContext(device), device, type, size, alignment))
// clang-format on

} // namespace tenure::dropin
