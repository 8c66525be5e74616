#!/usr/bin/env bash
# clients_test.sh TENURE CLIENT 22|23|trunk mock|liboffload [KERNEL_FOLDER]
# Each faulty client is caught with its rule and its lines, and its twin is clean: live, and from
# its trace.
set -u
here=$(dirname "$(realpath "$0")")
tenure=$(realpath "$1") client=$(realpath "$2") api=$3 offload=$4
# shellcheck source=checker/tests/expect.sh
. "$here/expect.sh"

# The output has one finding, whose stacks start at the lines with these marks.
points_to() {
  local mark wanted=() found
  for mark; do wanted+=("client.cpp:$(grep -nF "// [$mark]" "$here/client.cpp" | cut -d: -f1)"); done
  found=$(grep -A1 '^  [^ ].* by ol' out | grep -o 'client\.cpp:[0-9]*$' | xargs)
  [[ $found == "${wanted[*]}" ]] || wrong "expected the lines ${wanted[*]}, not $found"
  has "1 finding"
}

# caught CASE RULE MARK...
caught() {
  local run=(run --offload "$offload" --trace trace "${flags[@]}" -- "$client" "$1")
  check 1 "$2: " "${run[@]}"
  lacks "client: "
  points_to "${@:3}"
  [[ -z ${RESULTS-} ]] || cp out "$RESULTS/$1.txt"
  check 1 "$2: " check trace
  points_to "${@:3}"
  check 0 "" "${run[@]}" fixed
  check 0 "0 findings" check trace
}

# The kernel adds 35 to the first of two sevens, if it has code.
if [[ ${5-} ]]; then
  CLIENT_IMAGE=$(echo "$5"/contract-*)
  export CLIENT_IMAGE
  check 0 "42 7" run --offload "$offload" -- "$client" queries
else
  check 0 "7 7" run --offload "$offload" -- "$client" queries
  has "the mock skips _ZTS3add"
fi
((failures == 0)) || exit

flags=()
caught old-queue use-after-destroy queue drop-queue old-queue
caught old-kernel use-after-destroy program drop-program old-kernel
caught old-memory use-after-destroy memory drop-memory old-memory
caught old-fill use-after-destroy memory drop-memory old-fill
caught old-argument use-after-destroy memory drop-memory old-argument
caught old-device use-after-destroy devices shutdown old-device
caught orphan-event use-after-destroy queue drop-queue orphan-event
caught free-twice double-destroy memory drop-memory free-twice
caught busy-program destroy-in-flight program launch busy-program
caught busy-memory destroy-in-flight memory launch busy-memory
caught late-call after-shutdown init shutdown late-call
caught other-device cross-context program other-device
if [[ $api == trunk ]]; then
  caught lost-context leak lost-context
  caught early-context destroy-order other inner early-context
  caught other-context cross-context memory second other-context
  caught other-memory cross-context theirs queue other-memory
else
  caught lost-event leak event
  check 1 "to see it again: --fail 4" run --offload "$offload" --sweep -- "$client" error-path
  points_to first failing
  check 1 "leak: memory#1" run --offload "$offload" --fail 4 -- "$client" error-path
  check 0 "9 runs, 0 findings" run --offload "$offload" --sweep -- "$client" error-path fixed
fi
flags=(--reuse-addresses)
caught reused-address stale-handle event drop-event heir reused-address

for reuse in "" --reuse-addresses; do
  check 0 "" run --offload "$offload" --trace trace $reuse -- "$client" crowd
  check 0 "0 findings" check trace
done

# What liboffload itself prints is judged too.
if [[ $offload == liboffload ]] && OFFLOAD_TRACE=1 "$client" lost-event 2>text && grep -q -- '--->' text; then
  check 1 "leak: event#1" check text
  for sound in queries "busy-program fixed" "busy-memory fixed" "old-device fixed" crowd; do
    # shellcheck disable=SC2086
    OFFLOAD_TRACE=1 "$client" $sound >text 2>&1
    [[ -z ${RESULTS-} ]] || cp text "$RESULTS/offload-trace-${sound% *}.txt"
    check 0 "0 findings" check text
  done
fi

((failures == 0))
