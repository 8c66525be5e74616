#!/usr/bin/env bash
# The `tenure` command as a user meets it: statuses, messages and JSON.
set -u
tenure=$(realpath "$1") source=$(realpath "$(dirname "$0")/../..")
# shellcheck source=checker/tests/expect.sh
. "$source/checker/tests/expect.sh"
example=$source/scenarios/library/shared-name.scenario
binary=$source/runtime/tests/data/version-1.fatbin

# json FILTER ARGUMENT...
json() {
  "$tenure" "${@:2}" --json >out 2>/dev/null
  [[ $(jq "$1" out) == true ]] || wrong "${*:2} --json does not meet $1"
}

for command in fuzz replay explore run check merge inspect devices rules; do
  check 0 --json "$command" --help
  has "Example: tenure $command "
  # The example's words are read up to the last, which is the only one to be refused.
  read -ra words < <(sed -n 's/^Example: tenure //; T; s/ -- .*//; p' out)
  check 2 "argument was not expected: --last" "${words[@]}" --last
done
check 2 "tenure fuzz -- ./my_test" fuzz ./my_test
check 2 Usage
check 2 fuz fuz
check 2 --sead fuzz --sead 1
check 2 "did you mean 'replay'?" repaly file
check 2 "did you mean 'fuzz'?" Fuzz
check 2 "did you mean '--seed'?" fuzz --sead=1
check 2 "did you mean '--subject'?" replay -subject lib.so file
check 2 "did you mean '--trace'?" run --trcae file -- true
check 2 frobnicate frobnicate
lacks "did you mean"
check 2 "not '-1'" fuzz --seed -1
check 2 "not 'soon'" fuzz --time soon
check 2 "limit of 64" fuzz --threads 65
check 2 "cannot load the subject" fuzz --subject missing.so
TENURE_CACHE=some check 2 "TENURE_CACHE is 'some'" fuzz --cases 1
TENURE_TOOLS=/nonexistent check 2 "clang++ was not found" replay --real-libraries "$example"
TENURE_LIBOFFLOAD=/nonexistent check 2 "liboffload is missing" devices --offload liboffload

check 0 "seed 10: 50 cases" fuzz --seed 010 --cases 50
json '.cases == 50 and .steps > 50 and .findings == []' fuzz --cases 50 --seed 1 --threads 2 --faults

check 0 "0 findings" replay "$example"
sed 's/expect ran B/expect ran A/' "$example" >"it's false.scenario"
check 1 "expectation: expected A to run, but B" replay "it's false.scenario"
check 1 "replay: tenure replay 'it'\\''s false.scenario'" replay "it's false.scenario"
json '.findings[0] | .rule == "expectation" and .line == 10' replay .
sed 's/^unload A/unlaod A/' "$example" >typo
check 2 "typo:11: expected one of" replay typo
check 2 "not 'unlaod'; did you mean 'unload'?" replay typo
for typo in wait/wiat kernels/kernel gpu0/gup0 ran/rna from/form; do
  sed "s/$typo/" "$example" >slip
  check 2 "did you mean '${typo%/*}'?" replay slip
done
printf 'parallel\nPARALLEL\n' >nested
check 2 "blocks do not nest" replay nested
lacks "did you mean"
check 2 "absent: cannot read it" replay absent
check 2 "NUL bytes" replay "$binary"
: >nothing
check 2 "has none" replay nothing
mkdir empty
check 2 "no .scenario files" replay empty

# Hidden files in a folder are not replayed.
mkdir archive && cp "$example" archive/a.scenario && printf '\0\5\26\7' >archive/._a.scenario
check 0 "replayed 1 scenario" replay archive
check 0 "seed 1: " fuzz --seed 1 --cases 1 --out archive
: >archive/shard-1-of-1.json
check 2 "shard-1-of-1.json is no record of a search: it is empty" merge archive
echo '{"version": 1}' >archive/shard-1-of-1.json
check 2 "a field is missing" merge archive
lacks json.exception

# An option that lacks its value does not write over the input that it takes for one.
for file in first.scenario first; do
  cp "$example" $file
  for flag in --report --junit; do
    check 2 "another kind of file" replay $flag $file "$example"
    check 2 "cannot write" replay $flag $file $file
  done
  cmp -s $file "$example" || wrong "$file was overwritten"
done
for again in 1 2; do check 0 "" replay --report page --junit junit "$example"; done
check 2 "another of the command's files" replay --report "both$again" --junit "both$again" "$example"

# An interrupted command removes its temporary folders, and those of its compilers.
mkdir tools temporary && mkfifo compiling
printf '#!/bin/sh\necho $$ >%s/compiling\nexec sleep 60\n' "$PWD" >tools/clang++ && chmod +x tools/clang++
TMPDIR=$PWD/temporary TENURE_TOOLS=$PWD/tools env --default-signal=INT "$tenure" replay --real-libraries "$example" >out 2>&1 &
read -r compiler <compiling
kill -INT $!
wait $!
[[ $? == 130 && -z $(ls -A temporary) ]] || wrong "an interrupt left $(ls -A temporary)"
kill "$compiler" 2>/dev/null
TMPDIR=$PWD/temporary check 0 "1 case" fuzz --real-libraries --seed 1 --cases 1 --out real
rmdir temporary || wrong "a search left a temporary folder"

# Two calls of the workflow in one run share no artifact.
grep -A4 -- '-artifact@' "$source/.github/workflows/campaign.yml" | grep -E '^ +(name|pattern):' | grep -v inputs.name >out &&
  wrong "an artifact has a fixed name"

json '.finished and .findings == [] and .cases > 100' explore "$example" --bound 1
for flag in --faults --no-faults; do
  check 0 "" fuzz --seed 1 --cases 1 $flag --out "flag$flag"
  check 0 "" explore "$example" --bound 1 $flag
  jq .campaign.faults "flag$flag"/*.json >>faults && grep -o '[0-9]* cases' out >>explored
done
[[ $(xargs <faults) == "true false" && $(sort -nru explored | xargs) == "$(xargs <explored)" ]] || wrong "--no-faults changes nothing"
check 3 "ran out of time" explore "$example" --bound 64 --time 0.1
check 1 "replay: tenure replay saved/expectation-" explore "it's false.scenario" --out saved
check 1 expectation replay saved
check 1 "the scenario is:" explore "it's false.scenario" --out typo/saved

check 0 "image 1: sm_90" inspect "$binary"
json '.images[0].kernels[0] == {name: "K", arguments: 3, eliminated: 5, local: 1, asserts: true}' inspect "$binary"
json '[.images[].kernels[].name] == ["K", "Long", "K"]' inspect "${binary/version-1/version-2}"
head -c 100 "$binary" >short
check 2 truncated inspect short
check 2 "not a fat binary" inspect typo
check 2 "holds no fat binary" inspect /bin/sh
check 2 "cannot read it" inspect empty

json '[.devices[].target] == ["sm_90", "sm_86", "gfx90a", "spirv64"]' devices
"$tenure" rules --json | jq -r '.rules[] | "| `\(.id)` | \(.text) |"' >listed
grep '^| `' "$source/docs/rules.md" | diff - listed >out || wrong "docs/rules.md is not what 'tenure rules' lists"
"$tenure" rules --json >/dev/full 2>out && wrong "a result that was lost counted as clean"
has "cannot write the result"

((failures == 0))
