#!/usr/bin/env bash
# commands_test.sh TENURE FOLDER
# The commands and options that take a program.
tenure=$(realpath "$1") folder=$(realpath "$2") stored=$(realpath "$(dirname "$0")/version-1.schedule")
# shellcheck source=checker/tests/expect.sh
source "$(dirname "$0")/../../../checker/tests/expect.sh"
race=$folder/unload_race

# A finding is saved, shown in each format, and replayed first by the next search.
check 1 'use-after-free: ' fuzz --seed 1 --junit result.xml --report page.html --github -- "$race"
has 'replay: tenure replay findings/use-after-free-'
has '::error file='
xmllint --noout result.xml || wrong 'the JUnit file is not XML'
grep -q 'Context::~Context.*unload_race.cpp:' page.html || wrong 'the page names no source line'
saved=$(echo findings/*.schedule)
check 1 ': 0 cases, 0 steps, 1 finding' fuzz --seed 2 -- "$race"
check 1 'Context::~Context' replay "$stored" -- "$race"
check 1 'Context::~Context' replay findings -- env "$race"
check 2 'needs its program' replay "$saved"

# A schedule whose questions no longer come up decides nothing, and does not stop a search.
printf 'tenure schedule 1\nmain at lock 99: switch to thread 1\n' >stale.schedule
MENDED=1 check 3 'stale.schedule:2: the saved choices no longer fit' replay stale.schedule -- "$race"
check 1 'use-after-free: ' replay stale.schedule --out moved -- "$race"
sed 's/# in .* at /# in elsewhere() at /' "$saved" >elsewhere.schedule
check 3 'no longer fit' replay elsewhere.schedule --suppress use-after-free -- "$race"
check 0 '1 suppressed' replay "$saved" --suppress use-after-free -- "$race"
mkdir old && cp stale.schedule old
MENDED=1 check 0 '50 cases' fuzz --cases 50 --out old -- "$race"

# A schedule as an editor may save it, and as it may be mistyped.
{ printf '\xEF\xBB\xBF' && sed 's/switch/Switch/; s/ at /\t at  /; s/$/\r/' "$saved"; } >edited.schedule
check 1 'use-after-free: ' replay edited.schedule -- "$race"
bad() { printf '%b' "$2" >bad.schedule && check 2 "$1" replay bad.schedule -- "$race"; }
bad 'bad.schedule:1: its version is 2' 'tenure schedule 2\n'
bad "bad.schedule:1: expected 'tenure schedule 1'" ''
bad 'bad.schedule:3: expected an operation' 'tenure schedule 1\n\nmain at lokc 1: switch to main\n'
bad 'bad.schedule:2: expected a choice' 'tenure schedule 1\nmain at lock 1: go on\n'

check 1 'use-after-free: ' explore --out explored -- "$race"
MENDED=1 check 0 'finished within bound 2' explore -- "$race"
check 1 'leak: ' explore --bound 1 --out explored -- "$folder/offload" leak-on-failure

# After an injected failure a program may abort, but must not leak.
rm -r findings
check 0 '30 cases' fuzz --seed 1 --cases 30 -- "$folder/offload" leak-on-failure
MENDED=1 check 0 '60 cases' fuzz --seed 1 --cases 60 --faults -- "$folder/offload" leak-on-failure
check 1 'at allocate 2: ' fuzz --seed 1 --faults --out leaks -- "$folder/offload" leak-on-failure

check 1 'wrong-status: the program exits with status 7' fuzz --out status -- "$folder/sound" status
check 0 'started no thread' fuzz --cases 5 --status 7 -- "$folder/sound" status
check 1 'to be seen' fuzz --out printed -- sh -c 'echo to be seen; exit 1'

# One suppressed bug does not hide another.
two=(--seed 1 --cases 300 -- "$folder/offload" two-bugs)
check 1 'crash: ' fuzz --out first --suppress destroy-in-flight:freeInFlight "${two[@]}"
check 1 'destroy-in-flight: ' fuzz --out second --suppress crash:reusedHandle "${two[@]}"
check 0 ' suppressed' fuzz --out none --suppress crash --suppress destroy-in-flight "${two[@]}"
check 1 '2 findings' fuzz --out both --keep-going "${two[@]}"

# Shards and jobs share out the same cases.
steps() { jq '[.cases, .steps, .switches]' -c out; }
mended=(--json --seed 3 --cases 120 -- env MENDED=1 "$race")
check 0 '' fuzz --jobs 2 --out whole "${mended[@]}"
whole=$(steps)
for shard in 1 2; do check 0 '' fuzz --jobs 1 --shard $shard/2 --out shards "${mended[@]}"; done
check 0 '' merge --json shards --out merged
[[ $(steps) == "$whole" ]] || wrong "the shards ran $(steps), and the whole search $whole"
for shard in 1 2; do check 1 '' fuzz --seed 1 --shard $shard/2 --out "failed/$shard" -- "$race"; done
check 1 "-- $race" merge failed --out merged
check 1 '1 finding' replay merged -- "$race"

echo 'int main() {}' | g++ -static -xc++ - -o static
check 2 'statically linked' fuzz -- ./static
echo 'int main() {}' | g++ -fsanitize=address -xc++ - -o sanitized
check 2 'in place of -fsanitize, build it with' fuzz -- ./sanitized
install -m 4755 "$race" privileged
check 2 'set-user-ID' fuzz -- ./privileged
check 2 'cannot run ./missing' fuzz -- ./missing
check 2 'takes none of' fuzz --threads 2 -- "$race"
check 2 'PROGRAM is required' fuzz --

check 0 'Context::~Context' replay --gdb "$stored" -- "$race" <<<backtrace
has 'SIGTRAP'
exit $failures
