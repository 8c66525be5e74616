#!/usr/bin/env bash
# Other people's runtimes as subjects: the example, and a sloppy one that claims what it is told to.
set -u
tenure=$(realpath "$1") lib=$(realpath "$2") failures=0
cd "$(mktemp -d)" || exit
trap 'rm -r "$PWD"' EXIT

# check SUBJECT STATUS PATTERN COMMAND ARGUMENT...
check() {
  rm -rf findings
  "$tenure" "${@:4}" --subject "$lib/lib$1.so" >out 2>&1
  local status=$?
  ((status == $2)) && grep -qE -- "$3" out && return
  echo "FAILED: $1 ${*:4} (CLAIMS=${CLAIMS-} FLAW=${FLAW-}) gave $status; expected $2 and '$3'"
  cat out
  failures=$((failures + 1))
}

search=(fuzz --seed 1 --threads 2 --cases)
printf '%s\n' 'library A kernels K' 'load A' 'context C on gpu0' 'queue Q in C' \
  parallel thread 'launch K on Q' thread 'unload A' end >race

if [[ ${3-} ]]; then # Under a sanitizer each process is slow, so this shrinks nothing.
  check tiny-subject-mended 0 '0 findings' "${search[@]}" 200 --faults
  check sloppy-subject 0 '0 findings' "${search[@]}" 10 --faults
  check wide-subject 0 '0 findings' "${search[@]}" 50 --faults
  exit "$failures"
fi

check tiny-subject 1 'shrunk from .* to ([1-9]|10)$' "${search[@]}" 2000
grep -q 'with switch to thread . at .* in .*tiny_runtime.cpp:[0-9]' out || { cat out && failures=$((failures + 1)); }
cp -r findings saved
check tiny-subject 1 ' 1 finding$' replay saved
check tiny-subject 0 '0 findings' replay race
check tiny-subject 0 'SIGTRAP' replay --gdb saved/*.scenario </dev/null
check tiny-subject 1 '^dangling-cache-entry' explore race --no-faults
check tiny-subject-mended 0 '0 findings' replay saved
check tiny-subject-mended 0 '500 cases.* 0 findings' "${search[@]}" 500 --faults
check tiny-subject-mended 0 '^finished' explore race --bound 1

# A process for each case changes nothing in a search or an exploration.
for command in 'fuzz --seed 1 --threads 3 --faults --cases 100' 'explore race --bound 1 --no-faults'; do
  read -ra words <<<"$command"
  RESETS=1 check sloppy-subject 0 '0 findings' "${words[@]}"
  check sloppy-subject 0 "^$(tail -n 1 out)\$" "${words[@]}"
done

export RESETS=1
FLAW=rebuilds check sloppy-subject 0 '0 findings' "${search[@]}" 100
FLAW=polls check sloppy-subject 0 '0 findings' "${search[@]}" 300
CLAIMS=2 check sloppy-subject 0 '0 findings' "${search[@]}" 200 --faults
search=(fuzz --seed 1 --cases 200)
CLAIMS=1 check sloppy-subject 1 '^(wrong-kernel|stale-symbol)' "${search[@]}"
CLAIMS=2 FLAW=rebuilds check sloppy-subject 1 '^redundant-build: .* built again' "${search[@]}"
CLAIMS=6 check sloppy-subject 1 '^redundant-build: a repeat launch' "${search[@]}"
CLAIMS=10 check sloppy-subject 1 '^leak: . programs are alive' "${search[@]}"
CLAIMS=16 check sloppy-subject 1 '^needless-wait' "${search[@]}"
CLAIMS=32 check sloppy-subject 1 '^lock-held' "${search[@]}"
# A case goes on past what is suppressed, and so shows the next bug.
CLAIMS=32 check sloppy-subject 0 ' 0 findings, .* suppressed' "${search[@]}" --suppress lock-held
CLAIMS=32 check sloppy-subject 0 ' suppressed' "${search[@]}" --suppress lock-held:sloppy_subject.c
CLAIMS=32 check sloppy-subject 1 '^lock-held' "${search[@]}" --suppress lock-held:elsewhere.c
CLAIMS=32 FLAW=leaks check sloppy-subject 1 '^leak' "${search[@]}" --suppress lock-held
FLAW=crashes check sloppy-subject 0 ' suppressed' "${search[@]}" --suppress crash
FLAW=leaks check sloppy-subject 1 '^leak: program#1 is still alive' "${search[@]}"
FLAW=shuts-down check sloppy-subject 1 '^after-shutdown' "${search[@]}"
unset RESETS
FLAW=destroys-twice check sloppy-subject 1 '^double-destroy' replay race
FLAW=crashes check sloppy-subject 1 '^crash' replay race
FLAW=crashes check sloppy-subject 1 'sloppy_subject.c:[0-9]' replay race
FLAW=never-waits check sloppy-subject 1 '^wrong-kernel: .* has not run' "${search[@]}"

# Without a reset, a search that goes on past its findings still keeps its time.
began=$SECONDS
CLAIMS=1 check sloppy-subject 1 '^(wrong-kernel|stale-symbol)' fuzz --seed 1 --threads 3 --faults --keep-going --time 3
((SECONDS - began < 20)) || { echo "FAILED: --time 3 took $((SECONDS - began)) seconds" && failures=$((failures + 1)); }

# Each part of version 2 is searched.
check wide-subject 0 '0 findings' fuzz --seed 1 --threads 3 --faults --cases 1000
DEVICES=8 check wide-subject 0 '0 findings' "${search[@]}"
search=(fuzz --seed 1 --cases 2000)
FLAW=skips-event-waits check wide-subject 1 '^(wrong-|destroy-in-flight)' "${search[@]}"
FLAW=fills-half check wide-subject 1 '^wrong-memory' "${search[@]}"
FLAW=frees-with-context check wide-subject 1 '^leak: .* was freed, but' "${search[@]}"
FLAW=drops-after-exit check wide-subject 1 '^after-shutdown' "${search[@]}"
FLAW=half-of-events check wide-subject 2 'only some of the functions for events' replay race
DEVICES=8 check wide-subject 2 "cannot run 'context C on gpu0'" replay race

FLAW=version check sloppy-subject 2 'its version is 2' replay race
FLAW=no-wait check sloppy-subject 2 'it has no wait function' replay race
CLAIMS=4 check sloppy-subject 2 'need TENURE_BUILDS_ONCE' replay race
CLAIMS=128 check sloppy-subject 2 'unknown claims' replay race
check tiny-subject 2 'only on the mock' replay race --real-libraries
sed '1a library B kernels K' race >shared
check sloppy-subject 2 'shared:2: .* does not claim TENURE_SHARED_NAMES' replay shared
sed '4a adopt H in C' race >adopts
check tiny-subject 2 "adopts:5: this subject cannot run 'adopt H in C'" explore adopts

((failures == 0))
