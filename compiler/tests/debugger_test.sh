#!/usr/bin/env bash
# gdb stops in a kernel on the mock, and shows its variables. $1 holds tenure-c++.
set -u
tenure=$(realpath "$1")/tenure-c++
# shellcheck source=checker/tests/expect.sh
. "$(dirname "$0")/../../checker/tests/expect.sh"
debug() { TENURE_OFFLOAD=mock timeout -s KILL 120 gdb -nx -batch -iex 'set debuginfod enabled off' "$@" >out 2>&1; }
# There is no gdb, or it may not trace.
debug -ex run true && grep -q 'exited normally' out || exit 77

cat >kernel.cpp <<'END'
#include <sycl/sycl.hpp>
int main() {
  sycl::queue queue;
  int *sums = sycl::malloc_shared<int>(8, queue), factor = 7;
  queue.parallel_for(sycl::nd_range<1>(8, 4), [=](sycl::nd_item<1> item) {
    int index = item.get_global_id(0);
    int unused = index * factor;
    sycl::group_barrier(item.get_group());
    sums[index] = index;
  }).wait();
}
END
check 0 "" -fsycl-targets=mock -g -O0 kernel.cpp -o kernel
debug -ex 'break kernel.cpp:9' -ex run -ex 'continue 5' -ex 'info locals' -ex 'print factor' \
  -ex delete -ex continue kernel
has "index = 5"
has "unused = 35"
has "1 = 7"
has "exited normally"

((failures == 0))
