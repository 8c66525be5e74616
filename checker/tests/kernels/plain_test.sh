#!/usr/bin/env bash
# plain_test.sh BUILD: what holds of kernels without --instrument, and the reports of one with it.
set -u
here=$(dirname "$(realpath "$0")")
build=$(realpath "$1")
tenure=$build/bin/tenure plain=$build/tests/plain_kernels
# shellcheck source=checker/tests/expect.sh
. "$here/../expect.sh"
lineOf() { echo "plain.cpp:$(grep -n -- "// $1" "$here/plain.cpp" | cut -d: -f1)"; }

# The one is made of coroutines, and the other waits on fibers.
for program in "$plain" "$plain-sanitized"; do
  for name in eachWaitsForTheNext indexWaitsForTheNext groupsMeetAndKeepTheirLocalMemory subGroupsAreTheDevices; do
    TENURE_OFFLOAD=mock "$program" $name >out 2>&1 || wrong "$program $name"
  done
done
check 0 "" run -- "$plain" othersGoOnAfterAnAssert

check 1 "crash: the kernel at" run -- "$plain" crashes
has "$(lineOf 'the crash')"
check 1 "$(lineOf 'the crash')" fuzz --seed 1 --cases 1 -- "$plain" crashes
has "crash: the kernel at"
for api in 22 trunk; do
  check 0 "" run --api $api -- "$plain" numberLikeAFreedPointer
  check 1 "use-after-destroy: olLaunchKernel" run --api $api -- "$plain" freedPointerInAPackedStruct
done

TENURE_OFFLOAD=mock "$plain-sanitized" overflowsAnAllocation >out 2>&1 && wrong "AddressSanitizer missed it"
has "ERROR: AddressSanitizer"
has "$(lineOf 'the overflow')"
TENURE_OFFLOAD=mock "$plain-sanitized" overflowsAnInteger >out 2>&1
has "signed integer overflow"

checked=$build/tests/kernel_checks
check 1 "belongs to another device" run --api 22 -- "$checked" otherDevice
check 1 "no event, accessor or wait" run --api 22 -- "$checked" twoQueues
check 0 "" run --api 22 -- "$checked" twoQueuesWithAnEvent
check 1 "and 99899 more like it" run --trace trace --report page.html -- "$checked" farPastTheEnd
grep -q "work-item 100 wrote the memory" page.html || wrong "the page lacks the finding"
check 1 "and 99899 more like it" check trace
has "memory.cpp:"
check 0 "" run --suppress out-of-bounds:memory.cpp -- "$checked" farPastTheEnd
check 1 "tenure replay" fuzz --seed 1 --cases 1 --out found -- "$checked" hostReadsAtOnce
check 1 "data-race" replay found/*.schedule -- "$checked" hostReadsAtOnce
TENURE_OFFLOAD=mock "$checked" treeSum >out 2>&1 || wrong "an instrumented program does not run alone"

((failures == 0))
