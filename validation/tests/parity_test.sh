#!/usr/bin/env bash
# parity_test.sh TENURE 22|23|trunk CLIENT CLIENT_AS_SUBJECT KERNEL_FOLDER
# Each mistake of the checker's client gets the same rule from `tenure replay` as from `tenure run`,
# and its corrected twin gets none.
set -u
here=$(dirname "$(realpath "$0")")
tenure=$1 api=$2 client=$3 subject=$4
CLIENT_IMAGE=$(echo "$5"/contract-*)
export CLIENT_IMAGE
# shellcheck source=checker/tests/expect.sh
. "$here/../../checker/tests/expect.sh"

mapfile -t cases < <(grep -oP '^ *caught \K[a-z-]+' "$here/../../checker/tests/clients_test.sh")
((${#cases[@]} >= 18)) || exit

for case in "${cases[@]}"; do
  # The search never restarts a subject's liboffload. The ledger's own test has this mistake.
  [[ $case == old-device ]] && continue
  "$tenure" run --json -- "$client" "$case" >json 2>out
  [[ $api != trunk ]] && grep -q "no such case" out && continue
  rule=$(jq -r '.findings[0].rule' json)
  echo "context C on gpu0" >case.scenario
  # These two poll until their work is done, and in a scenario work completes only by a choice.
  [[ $case == busy-program ]] && echo "with completion at launchHostFunction 3" >>case.scenario
  CLIENT_CASE=$case CLIENT_FIXED='' check 1 "$rule: " replay --subject "$subject" case.scenario
  [[ $case == busy-memory ]] && echo "with completion at queryQueue" >>case.scenario
  CLIENT_CASE=$case CLIENT_FIXED=1 check 0 "0 findings" replay --subject "$subject" case.scenario
done

echo "context C on gpu0" >case.scenario
for case in queries no-queue; do
  check 0 "" run -- "$client" $case
  CLIENT_CASE=$case CLIENT_FIXED='' check 0 "0 findings" replay --subject "$subject" case.scenario
done

((failures == 0))
