#!/usr/bin/env bash
# Campaigns as a user meets them: shards, merge, stopping and going on, and the output for CI.
# The subject has two bugs, a deadlock and a crash.
set -u
tenure=$(realpath "$1") subject=$(realpath "$2") tests=$(realpath "$(dirname "$0")")
# shellcheck source=checker/tests/expect.sh
. "$(dirname "$0")/../../checker/tests/expect.sh"
export QUIRK=two-bugs LC_ALL=C
unset GITHUB_STEP_SUMMARY
search=(fuzz --seed 1 --threads 2)
buggy=("${search[@]}" --subject "$subject" --keep-going)

# result FILTER ARGUMENT...
result() { "$tenure" "${@:2}" --json 2>out | jq -c "$1"; }
same() { [[ $2 == "$3" && $2 ]] || wrong "$1: '$2' is not '$3'"; }
totals='[.cases, .steps, .switches, .situations]'
found='[.findings[] | {rule, scenario}] | sort'

# Shards together are the whole search, each case once.
check 2 "needs --seed" fuzz --shard 1/2
for shard in 0/2 3/2 1 1/0 a/b 1/100001; do check 2 "not '$shard'" fuzz --seed 1 --shard "$shard"; done
for shard in 1 2 3; do check 0 "shard $shard/3" "${search[@]}" --cases 500 --shard "$shard/3" --out "clean/$shard"; done
same "three shards" "$(result "$totals" merge clean)" "$(result "$totals" "${search[@]}" --cases 500 --out whole)"
same "a shard given twice" "$(result .cases merge clean clean/2)" 500
check 3 "shard 2 of 3 is missing" merge clean/1 never-ran clean/3
mkdir stopped && jq '.finished = false' clean/2/*.json >stopped/shard-2-of-3.json
check 3 "shard 2 of 3 is unfinished" merge clean/1 stopped clean/3
check 0 "3 shards merged" merge stopped clean
check 2 "different campaigns" merge clean whole
mkdir {a,z}-suppressing && jq '.campaign.suppress = ["leak"]' clean/2/*.json | tee {a,z}-suppressing/shard-2-of-3.json >out
for other in {a,z}-suppressing; do check 2 "different campaigns: suppress" merge clean/1 "$other" clean/3; done
# Release 0.1.0 named no generator.
mkdir older && jq 'del(.generator)' clean/2/*.json >older/shard-2-of-3.json
check 0 "of the generator" merge clean/1 older clean/3
same "the generators" "$(result .generators merge clean/1 older clean/3)" "[1,$(jq .generator clean/1/*.json)]"
jq '.finished = false' older/*.json >record && mv record older/shard-2-of-3.json
check 0 "came from version 1 of the generator" "${search[@]}" --cases 500 --shard 2/3 --out older
same "the generator that ran last" "$(jq .generator older/*.json)" "$(jq .generator clean/1/*.json)"
mkdir empty && check 2 "found no record" merge empty
head -c 100 whole/shard-1-of-1.json >empty/shard-1-of-1.json
check 2 "empty/shard-1-of-1.json is no record" merge empty

# Merging keeps the smallest example of each kind, wherever the folders have been moved.
for shard in 1 2; do check 1 "2 findings" "${buggy[@]}" --cases 3000 --shard "$shard/2" --out "buggy/$shard"; done
mv buggy moved
same "the smallest of each" "$(result '[.findings[] | [.rule, .steps]]' merge moved --out merged)" \
  "$(jq -sc '[.[].findings[]] | group_by(.rule) | map([.[0].rule, (map(.steps) | min)])' moved/*/*.json)"
check 1 "2 findings" replay --subject "$subject" merged
check 1 "shard 2 of 2 is missing" merge moved/1 --out half

# Saved findings come first: while they fail nothing is searched, and once they pass it is.
check 1 "0 cases, 0 steps, 2 findings" "${search[@]}" --subject "$subject" --cases 10 --out merged
check 0 "2 replayed first" "${search[@]}" --cases 10 --out merged

record=killed/shard-1-of-1.json
reached() { jq .cases $record 2>/dev/null || echo 0; }

# Stops the search at ten random moments, some of them after it has recorded more. Fails if it finishes.
interrupt() {
  local round before signals=(KILL KILL INT KILL KILL KILL INT KILL KILL KILL)
  rm -rf killed
  for round in "${!signals[@]}"; do
    before=$(reached)
    env --default-signal=INT "$tenure" "${long[@]}" --out killed >out 2>&1 &
    while ((round % 3 == 2 && $(reached) <= before)) && kill -0 $! 2>/dev/null; do sleep 0.02; done
    sleep "0.$((RANDOM % 3))$((1 + RANDOM % 9))"
    kill "-${signals[round]}" $! 2>/dev/null
    wait $! 2>/dev/null
    [[ $(jq .finished $record 2>/dev/null) != true ]] || return
    (($(reached) >= before)) || wrong "the search lost its progress"
  done
}

# A search that is stopped again and again comes to what one left alone does. On a faster machine it
# takes more cases to outlast the interruptions.
for cases in 6000 12000 24000 48000 96000 192000; do
  long=("${buggy[@]}" --cases "$cases" --jobs 1)
  interrupt && break
done
same "the shards that are unfinished" "$(result .unfinished merge killed --out half)" "[1]"
cp -r killed other && check 0 "starting afresh" "${search[@]}" --cases 10 --out other
# With no room for a byte the search goes on, and what was saved stays as it was.
cp -r killed before
(trap '' XFSZ && ulimit -f 0 && "$tenure" "${long[@]}" --out killed 2>&1) | cat >out
has "progress is not saved"
has "$cases cases"
diff -r before killed >out || wrong "a full disk changed what was saved"
resumed=$(result "[$totals, ($found)]" "${long[@]}" --out killed)
has "going on from $record, after $(jq .cases before/*.json) case"
same "killed ten times" "$resumed" "$(result "[$totals, ($found)]" "${buggy[@]}" --cases "$cases" --jobs 2 --out alone)"
same "the files" "$(cat killed/*.scenario)" "$(cat alone/*.scenario)"

# A second search in the folder of a running one does not take its seed.
"$tenure" fuzz --time 600 --jobs 1 --out busy >/dev/null 2>&1 &
until [[ -f busy/shard-1-of-1.json ]]; do sleep 0.05; done
check 0 "another search is using" fuzz --cases 5 --out busy
same "the first search's record" "$(jq .campaign.time busy/shard-1-of-1.json)" 600
{ kill $! && wait $!; } 2>/dev/null

# With --json, whatever stops a command is JSON too.
same "an error as JSON" "$(result .error replay absent)" '"absent: cannot read it: No such file or directory"'
same "bad usage as JSON" "$(result 'has("error")' fuzz --nothing)" true

# A user's names stay text in XML, in a workflow command and in Markdown.
odd=$'a,b:%0A<&"\n::error::\x01\xff.scenario'
printf 'library </pre>&]]> kernels K\nlibrary B kernels K\nload B\ncontext C on gpu0\nqueue Q in C\n' >passes.scenario
printf 'launch K on Q\nexpect ran </pre>&]]>\n' | cat passes.scenario - >"$odd"
GITHUB_STEP_SUMMARY=summary "$tenure" replay passes.scenario "$odd" --junit junit.xml --github >/dev/null 2>out
xml() { xmllint --xpath "$1" junit.xml; }
same "JUnit's counts" "$(xml 'concat(//@tests, //@failures, //@errors, count(//testcase))')" 2102
same "JUnit's message" "$(xml 'string(//failure/@message)')" 'expected </pre>&]]> to run, but B for x86_64 did'
same "the annotation's lines" "$(wc -l <out)" 1
grep -qa '^::error file=a%2Cb%3A%250A<&"%0A%3A%3Aerror%3A%3A.*,line=7,title=expectation::expectation: ' out || wrong "the annotation"
same "the summary's elements" "$(grep -o '</pre>' summary | wc -l)" 2
check 2 "::error title=error::absent: cannot read it" replay absent --github --junit junit.xml
same "JUnit for bad input" "$(xml 'count(//error)')" 1
check 3 "::warning title=inconclusive::shards 2, 3 of 3 are missing" merge clean/1 --github
check 0 leak rules --junit junit.xml
same "JUnit for a listing" "$(xml 'concat(//@tests, //@failures, //@errors)')" 100
# A signal that ends a checked program ends tenure too, but only after this output.
{ check 143 "::error title=error::the exit status is 143" run --junit junit.xml --github -- sh -c 'kill -TERM $$'; } 2>/dev/null
same "JUnit for a killed program" "$(xml 'concat(count(//error), contains(//system-out, "note: "))')" 1true
check 2 "cannot write" rules --junit passes.scenario/junit.xml

# A case that the model cannot judge is counted, and the next one still runs.
same "an undecided case" "$(result '[.cases, .undecided]' replay "$tests/undecided.scenario" passes.scenario)" '[2,1]'
check 3 "too many ways to check" replay "$tests/undecided.scenario"

((failures == 0))
