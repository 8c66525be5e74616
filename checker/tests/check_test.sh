#!/usr/bin/env bash
# check_test.sh TENURE CLIENT
# `tenure check` on traces as they reach people: whole, cut, pasted and broken.
# shellcheck disable=SC2016
set -u
here=$(dirname "$(realpath "$0")")
tenure=$(realpath "$1") client=$(realpath "$2") text=$here/data/offload-trace.txt
# shellcheck source=checker/tests/expect.sh
. "$here/expect.sh"

# edited STATUS TEXT FILE SED_SCRIPT
edited() {
  sed "$4" "$3" >edited
  check "$1" "$2" check edited
}

# What OFFLOAD_TRACE=1 prints.
check 0 "15 calls, 0 findings" check "$text"
has "neither stacks nor a launch's arguments"
check 0 "15 calls" check - <"$text"
check 1 "context#1 is destroyed before its queue#1" check "$here/data/offload-trace-trunk.txt"
has "1 finding"
edited 0 "calls are missing or garbled" "$text" 's/olSyncQueue(/olSyncQueue1(/'
edited 1 "memory#1 is destroyed while work" "$text" /olSyncQueue/d
has "program#1 is destroyed while work"
has "queued by olMemcpy, on line 11"
has "2 findings"
edited 1 "leak: queue#1 is still alive at shutdown" "$text" /olDestroyQueue/d
edited 1 double-destroy "$text" '/olMemFree/{p;s/OL_SUCCESS/OL_ERRC_INVALID_ARGUMENT/}'
edited 1 "olMemcpy is given memory#1, which was destroyed" "$text" '/olMemcpy/h;/olMemFree/G'
edited 1 "a symbol of program#1" "$text" '/olLaunchKernel/h;/olDestroyProgram/G'
edited 1 after-shutdown "$text" '$s/$/\n---> olSyncQueue(.Queue = 0x6100)-> OL_ERRC_UNINITIALIZED/'
poll='---> olGetQueueInfo(.Queue = 0x6100, .PropName = OL_QUEUE_INFO_EMPTY, .PropSize = 1, .PropValue = 0x7f80'
edited 0 "0 findings" "$text" "/olSyncQueue/c$poll (1))-> OL_SUCCESS"
edited 1 destroy-in-flight "$text" "/olSyncQueue/c$poll (0))-> OL_SUCCESS"
cat "$text" "$text" | tr -d '\n' >twice
check 0 "30 calls, 0 findings" check twice

# As it is pasted. Each gives the plain text's verdict.
sed /olDestroyProgram/d "$text" >leaky
for paste in 's/$/\r/' '1s/^/\xEF\xBB\xBF/' 's/^/> /' 's/^/[12:00:01.5] app: /' 's/$/\nstep done...\x00/' \
  's/olSyncQueue/&(waiting) 50%\n/' '1s/^/It crashes:\n```\n/;$s/$/\n```/' 's/, .Device/,\n.Device/' \
  's/-> OL_S/->\nOL_S/'; do
  edited 1 "leak: program#1" leaky "$paste"
  has "14 calls, 1 finding"
done
# Wrapped between words or in them, before or after it was quoted or logged, and in colour.
quote() { sed 's/^/> /'; }
stamp() { awk '{ printf "[12:00:%d.5] app: %s\n", NR, $0 }'; }
colour() { sed -E 's/ol[A-Z][a-z]|0x[0-9a-f]{2}|OL_|->/\x1b[1;31m\x1b[K&\x1b(B\x1b[m/g'; }
for width in 24 41 60 72 80; do
  for paste in "fold -sw$width | quote" "quote | fold -sw$width" "fold -w$width | quote | quote" \
    "fold -w$width | stamp" "fold -sw$width | colour | quote"; do
    eval "$paste" <leaky >"pasted $paste"
    check 1 "leak: program#1" check "pasted $paste"
    has "14 calls, 1 finding"
  done
done
colour <"$text" >coloured
check 0 "15 calls, 0 findings" check coloured
# A call whose arguments are lost may have destroyed anything.
edited 0 "missing or garbled at line 15" "$text" '/olDestroyQueue/s/(.*//'
tr '\n' '\r' <leaky >returns
check 1 "leak: program#1" check returns
iconv -t UTF-16 leaky >wide
check 2 UTF-16 check wide

# A part of a sound trace never gives a finding, wherever it is cut.
for ((at = 40; at < $(wc -c <"$text") - 20; at += 61)); do
  head -c $at "$text" >part
  check 0 "cannot show leaks" check part
  tail -c +$at "$text" >part
  check 0 "starts after olInit" check part
done
edited 0 "missing or garbled at line 12" "$text" '/olSyncQueue/c[...]'
edited 0 "missing or garbled" "$text" 's/olSyncQueue(.Queue = 0x61.*/olSyncQueue(.Queue = 0x61/'
edited 1 double-destroy "$text" '1,9d;/olDestroyQueue/p'
edited 0 "olSyncQueue on line 12 has no arguments" "$text" '/olSyncQueue/{s/(.*//;q}'
# Another thread's call comes between a name and its arguments.
edited 0 "16 calls, 0 findings" "$text" 's/olSyncQueue/&---> olMemFree(.Address = 0x1)-> OL_ERRC_INVALID_ARGUMENT\n/'
lacks garbled

# Tenure's own.
check 1 "" run --trace trace -- "$client" free-twice
check 1 client.cpp check "$here/data/version-1.trace"
check 0 "1 suppressed" check trace --suppress double-destroy:freeTwice
for saved in 's/$/\r/' '1s/^/\xEF\xBB\xBF/' 's/$/\n/' 's/,"/, "/g' /^..source/d; do
  edited 1 "freeTwice() at" trace "$saved"
done
jq -cS . trace >sorted
check 1 "freeTwice() at" check sorted
jq . trace >indented
check 2 "indented:2: expected one JSON object" check indented
last=$(grep -n olDestroyQueue trace | cut -d: -f1)
edited 1 "is cut off" trace "$last{s/.\{9\}\$//;q}"
has "cannot show leaks"
edited 1 "olDestroyQueue on line $last never returns" trace "${last}q"
edited 1 "the start of process" trace '1,/olMemAlloc/d'
has "1 finding"
edited 2 "edited:5: expected one JSON object" trace '5s/.$//'
edited 2 "edited:1: the trace has version 2" trace '1s/:1,/:2,/'
edited 2 "no function 'olNothing'" trace s/olSyncQueue/olNothing/
edited 2 "expected an address" trace 's/"queue":"0x/"queue":"/'
: >nothing
check 2 "it has no calls" check nothing
check 2 "it has no calls" check "$here/expect.sh"
check 2 "cannot read it" check absent
check 2 "cannot read it" check .
head -c 1048577 /dev/zero | tr '\0' x >long
check 2 "long:1: the line is longer than the limit of 1 MiB" check long
check 2 "another of the command's files" check trace --report trace
cp trace other
for flag in --report --perfetto --junit; do check 2 "another kind of file" check $flag other trace; done
cmp -s trace other || wrong "a trace was overwritten"

# An object that was destroyed too long ago to be remembered is still no live one.
awk 'function call(name, fields, made) {
  printf "{\"call\":\"%s\",\"pid\":1%s}\n{\"return\":\"OL_SUCCESS\",\"pid\":1,\"made\":\"0x%x\"}\n", name, fields, made
}
BEGIN {
  print "{\"tenure_trace\":1,\"pid\":1}"
  call("olInit")
  for (i = 1; i <= 5000; ++i) { call("olCreateQueue", "", i); call("olDestroyQueue", sprintf(",\"queue\":\"0x%x\"", i)) }
  call("olSyncQueue", ",\"queue\":\"0x1\"")
}' >many
check 1 "destroyed long ago" check many --report page.html
(($(wc -c <page.html) < 500000)) || wrong "the page grows with the trace"

# For Perfetto: a slice for each call, a begin and an end for each life, and the finding.
check 1 "" check trace --perfetto events.json
calls=$(grep -c '^{"call"' trace)
[[ $(jq ".traceEvents | group_by(.ph) | map({(.[0].ph): length}) | add == {X: ($calls + 1), b: 4, e: 4, i: 1}" events.json) == true ]] ||
  wrong "the events for Perfetto"

((failures == 0))
