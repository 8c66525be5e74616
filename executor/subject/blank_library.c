// A shared library with room for a fat binary. The executor writes one into a copy of the file
// (src/gpu/prebuilt.cpp), and so makes libraries on a machine that has no compiler.
#include <stddef.h>

void __sycl_register_lib(const void *start, size_t size);
void __sycl_unregister_lib(const void *start, size_t size);

__attribute__((visibility("protected"), aligned(4096))) struct {
  char bytes[(256 << 10) - sizeof(size_t)];
  size_t size;
} tenureFatBinary = {"a fat binary goes here", sizeof tenureFatBinary.bytes};

__attribute__((constructor(101))) static void load(void) {
  __sycl_register_lib(tenureFatBinary.bytes, tenureFatBinary.size);
}

__attribute__((destructor(101))) static void unload(void) {
  __sycl_unregister_lib(tenureFatBinary.bytes, tenureFatBinary.size);
}
