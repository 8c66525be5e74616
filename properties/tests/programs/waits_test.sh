#!/usr/bin/env bash
# waits_test.sh TENURE FOLDER
# Every way of waiting works under the scheduler, and what it cannot control is said.
tenure=$(realpath "$1") sound=$(realpath "$2")/sound
# shellcheck source=checker/tests/expect.sh
source "$(dirname "$0")/../../../checker/tests/expect.sh"
search=(fuzz --seed 1 --jobs 1)

for exact in locks meetings hours polling endings seeds; do
  check 0 '200 cases' "${search[@]}" --cases 200 -- "$sound" $exact
  lacks note
  lacks 'the last thread' # A clean run's output is not shown.
done
check 0 '20 cases' "${search[@]}" --cases 20 -- "$sound" spins

check 0 'blocked in system call 7' "${search[@]}" --cases 10 -- "$sound" pipes
check 0 '10 cases' "${search[@]}" --cases 10 -- "$sound" probed
check 0 'child processes ran outside' "${search[@]}" --cases 10 -- "$sound" child
check 0 '10 cases' "${search[@]}" --cases 10 -- "$sound" signals
RUNS_FILE=runs check 3 'does not repeat' "${search[@]}" -- "$sound" restless

# A long wait does not end under a thread that can run, unless it is counted as short.
check 1 'time passes for' "${search[@]}" --cases 500 --short-waits 1000 -- "$sound" polling
has '--short-waits 1000'
rm -r findings

check 1 'hang: the program did not end in time' "${search[@]}" --timeout 0.5 -- "$sound" stuck
has 'sound.cpp:'
rm -r findings
check 1 'hang: ' "${search[@]}" -- "$sound" endless
has 'thread 1 is stuck'
exit $failures
