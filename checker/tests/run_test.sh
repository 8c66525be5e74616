#!/usr/bin/env bash
# run_test.sh TENURE CLIENT_22 CLIENT_TRUNK DEVICE_INFO
# `tenure run` as a user meets it: the program's own behaviour, the flags, and the libraries.
# shellcheck disable=SC2016
set -u
here=$(dirname "$(realpath "$0")")
tenure=$(realpath "$1") client=$(realpath "$2") trunk=$(realpath "$3") info=$4
home=$(dirname "$tenure")/../lib/tenure
# shellcheck source=checker/tests/expect.sh
. "$here/expect.sh"

# Debian's own tool, unchanged: under the checker, and on the drop-in alone.
check 0 "Num Devices: 5" run -- "$info"
for device in "NVIDIA sm_90" "NVIDIA sm_86" "AMD gfx90a" "Intel spirv64"; do has "[mock $device]"; done
lacks tenure:
LD_LIBRARY_PATH=$home/22 "$info" | cmp -s - out || wrong "the drop-in alone lists other devices"
# The real library, found as the program would find it, lists its own.
check 0 "Virtual Host Device" run --offload liboffload --trace trace -- "$info"
"$info" | cmp -s - out || wrong "the checker changes what the real library says"
check 0 "0 findings" check trace
OFFLOAD_TRACE=1 "$info" >text 2>&1
check 0 "0 findings" check text
lacks "cannot show leaks"
check 2 "is LLVM 22's liboffload, but trunk's is wanted" run --offload liboffload --api trunk -- "$info"
TENURE_LIBOFFLOAD=$home/trunk/libLLVMOffload.so check 1 destroy-order run --offload liboffload -- "$trunk" early-context
TENURE_LIBOFFLOAD=/nonexistent check 2 "liboffload is missing" run --offload liboffload -- true

# Arguments, streams and status.
check 0 "[a b][][--json][-]" run -- printf '[%s]' "a b" "" --json -
has "did not load liboffload"
check 7 "" run -- sh -c '"$0" queries; exit 7' "$client"
check 0 "typed" run cat <<<typed
"$tenure" run -- "$client" queries 2>/dev/null >out
[[ $(<out) == "7 7" ]] || wrong "a clean run adds to standard output"
[[ $("$tenure" run -- ls /proc/self/fd 2>/dev/null) == "$(ls /proc/self/fd)" ]] || wrong "the program has other descriptors"
check 2 "cannot run ./absent" run -- ./absent
check 2 PROGRAM run

# Signals.
check 143 "" run -- sh -c 'kill -TERM $$'
mkfifo ready
"$tenure" run --json -- sh -c 'echo >ready; exec sleep infinity' >out 2>/dev/null &
read -r <ready
kill -USR1 $!
wait $! 2>/dev/null
# Had it killed tenure instead, there would be no JSON.
[[ $? == 138 && $(jq .signal out) == 10 ]] || wrong "a signal did not reach the program"

# Children, each with its own version.
check 1 "2 findings" run --trace trace -- sh -c 'cd /; "$0" lost-event & "$1" early-context; wait' "$client" "$trunk"
check 1 "2 findings" check trace

# A pipe gets the calls of every process, but cannot be read again for a page.
mkfifo pipe
cat pipe >piped &
check 1 "2 findings" run --trace pipe -- sh -c '"$0" lost-event; "$0" old-queue' "$client"
wait $!
check 1 "2 findings" check piped
check 2 "need the trace in a regular file" run --trace pipe --report page.html -- true

# A crash loses neither the finding nor the trace.
check 1 use-after-destroy run --trace trace -- "$client" dies
has "its leaks are not listed"
check 1 use-after-destroy check trace
has "cannot show leaks"
check 137 "" run -- "$client" dies fixed

# Two calls from one line, at one depth, differ in their callers.
check 0 "" run --trace trace -- "$client" busy-program fixed
[[ $(jq -s 'map(select(.call == "olCreateEvent").from) | unique | length' trace) == 2 ]] || wrong "two stacks are taken for one"

# At a reused address, the old handle is the new queue's.
check 1 use-after-destroy run -- "$client" old-queue
check 9 "misjudged" run --reuse-addresses -- "$client" old-queue

line=$(grep -nF "// [event]" "$here/client.cpp" | cut -d: -f1)
for known in leak leak:lostEvent leak:olCreateEvent "leak:client.cpp:$line"; do
  check 0 "1 suppressed" run --suppress "$known" -- "$client" lost-event
done
for other in double-destroy leak:oldQueue "leak:client.cpp:${line%?}"; do
  check 1 "leak: event#1" run --suppress "$other" -- "$client" lost-event
done
# A suppressed call goes through, which this client takes amiss; any other is still refused.
check 9 misjudged run --suppress destroy-in-flight:busyMemory --trace trace -- "$client" busy-memory
check 1 "1 finding" check trace
check 1 "1 finding" run --suppress destroy-in-flight:busyProgram -- "$client" busy-memory
lacks misjudged
check 0 "1 suppressed" run --suppress use-after-destroy -- "$client" old-queue
check 2 "no such rule" run --suppress leek -- true

check 0 "no process made 999 calls" run --fail 999 -- "$client" queries
check 9 "injected failure" run --fail 1 -- "$client" queries
check 1 "dies of SIGSEGV" run --fail 1 -- sh -c '"$0" queries || kill -SEGV $$' "$client"
check 0 "tenure: failing call 1 of 7" run --sweep -- "$client" error-path fixed
check 2 excludes run --fail 1 --sweep -- true

"$tenure" run --json -- "$client" busy-memory >out 2>/dev/null
[[ $(jq '.status == 0 and .cases == 1 and .steps > 10 and (.findings[0] | .rule == "destroy-in-flight" and
    [.scenes[].call] == ["olMemAlloc", "olLaunchKernel", "olMemFree"] and .scenes[2].stack[-1].function == "main")' out) == true ]] ||
  wrong "the JSON of a finding"

# A file that cannot be written is refused before the program runs, and one that fills up is named.
check 2 "cannot write absent/trace" run --trace absent/trace -- touch ran
check 2 "cannot write absent/page" run --report absent/page -- touch ran
check 2 "another of the command's files" run --trace same --report same -- touch ran
cp "$client" program
check 2 "another kind of file" run --trace program touch ran
cmp -s "$client" program || wrong "a program was overwritten"
[[ ! -e ran ]] || wrong "the program ran"
check 2 "No space left" run --trace /dev/full -- "$client" queries

mkdir '100%%'
TMPDIR='100%%' check 1 client.cpp run --suppress leak --report page.html -- "$client" busy-memory
rmdir '100%%' || wrong "a temporary folder is left"

# With no room for its notes, the checker does not let a program pass.
full() { (trap '' XFSZ && ulimit -f "$1" && "$tenure" run -- "$client" lost-event 2>&1; echo "status $?") | cat >out; }
for blocks in 0 1; do
  full $blocks
  has "findings may be missing"
  has "leak: event#1"
  has "status 2"
done

((failures == 0))
