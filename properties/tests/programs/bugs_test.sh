#!/usr/bin/env bash
# bugs_test.sh TENURE FOLDER [SEEDS [REPLAYS [MENDED_CASES]]]
# The bug of each program in FOLDER is found, shrunk and replayed, and its mended twin is clean.
tenure=$(realpath "$1") folder=$(realpath "$2") seeds=${3-1} replays=${4-3} cases=${5-200}
# shellcheck source=checker/tests/expect.sh
source "$(dirname "$0")/../../../checker/tests/expect.sh"

# bug RULE FUNCTION PROGRAM ARGUMENT...
# The finding must name FUNCTION, and a source line.
bug() {
  local program=("$folder/$3" "${@:4}") slowest=0 mostSwitches=0 seed began switches
  for ((seed = 1; seed <= seeds; ++seed)); do
    rm -rf findings
    began=${EPOCHREALTIME/./}
    check 1 "$1: " fuzz --seed $seed --cases 20000 --jobs 1 -- "${program[@]}"
    ((${EPOCHREALTIME/./} - began > slowest)) && slowest=$((${EPOCHREALTIME/./} - began))
    has "$2"
    has .cpp:
    switches=$(grep -cE ': (switch to|time passes)' findings/*.schedule)
    ((switches <= 3)) || wrong "$3 has $switches switches with seed $seed"
    ((switches > mostSwitches)) && mostSwitches=$switches
  done
  local copies=()
  while ((${#copies[@]} < replays)); do copies+=(findings/*.schedule); done
  check 1 "$replays finding" replay "${copies[@]}" -- "${program[@]}"
  (($(grep -c "^$1: " out) == replays)) || wrong "$3 did not break the same rule in each replay"
  rm -rf findings
  MENDED=1 check 0 "$cases cases" fuzz --seed 1 --cases "$cases" -- "${program[@]}"
  printf '%-26s %-16s at most %d switches, %d ms\n' "$3" "$1" "$mostSwitches" $((slowest / 1000))
}

bug use-after-free 'Context::~Context' unload_race
bug deadlock main lost-wake-up
bug deadlock main lock-order
bug wrong-status 'spurious wake-up' spurious-wake-up
bug deadlock main wrong-waiter
bug use-after-free 'freed the memory' thread-outlives-static
bug use-after-free '~Cache' thread-local-destructor
bug crash watchSettings static-constructor
bug deadlock registerPlugin loader-lock "$folder/plugin"
bug crash 'in no loaded library' code-unloaded "$folder/plugin"
bug double-destroy 'freed the memory' double-free
bug use-after-free 'time passes for main' timeout-frees
bug crash 'time passes for main' published-early
bug wrong-status 'at malloc: reuse' reused-address
bug destroy-in-flight olMemFill offload free-in-flight
bug crash lateCompletion offload late-completion
bug crash 'at createEvent: reuse' offload reused-handle
exit $failures
