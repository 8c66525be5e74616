#!/usr/bin/env bash
# No AMD or Intel GPU runs in CI, so this reads the code that is made for them. $1 holds tenure-c++.
set -u
tenure=$(realpath "$1")/tenure-c++
# shellcheck source=checker/tests/expect.sh
. "$(dirname "$0")/../../checker/tests/expect.sh"

cat >kernel.cpp <<'END'
#include <sycl/sycl.hpp>
static double positive(double x) {
  assert(x > 0);
  return x;
}
void run(sycl::queue &queue, double *p) {
  queue.single_task([=] {
    sycl::atomic_ref<double, sycl::memory_order::relaxed, sycl::memory_scope::device>(*p) += positive(p[1]);
  });
  queue.single_task([=] { // LLVM 22's own code for this loop is not valid SPIR-V.
    const sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device> most(*reinterpret_cast<int *>(p));
    for (int old = most.load(); !most.compare_exchange_weak(old, std::max(old, int(p[1])));) {
    }
  });
  sycl::buffer<int, 2> matrix({4, 4});
  queue.submit([&](sycl::handler &group) {
    sycl::accessor part(matrix, group, {2, 2}, {1, 1});
    group.parallel_for(part.get_range(), [=](sycl::id<2> at) { part[at] = part[0][1] + *part.begin(); });
  });
}
END

# image TARGET: the one image of the library.
image() {
  check 0 "" -fsycl-targets="$1" -shared -fPIC kernel.cpp -o kernel.so
  llvm-objcopy-22 -O binary -j .sycl_fatbin kernel.so container
  local entry offset size
  read -r entry < <(od -An -tu8 -j16 -N8 container)
  read -r offset size < <(od -An -tu8 -j$((entry + 24)) -N16 container)
  tail -c +$((offset + 1)) container | head -c "$size" >"$1"
}

# On gfx90a the hardware's floating-point add does nothing to fine-grained memory, which shared memory is.
image gfx90a
llvm-objdump-22 -d gfx90a >out
has _atomic_cmpswap
lacks _atomic_add_f64

image spirv64
spirv-val spirv64 >out 2>&1 || wrong "the SPIR-V is not valid"
spirv-dis spirv64 >out
has "SubgroupSize 32"
has OpAtomicExchange
lacks OpUnreachable

((failures == 0))
