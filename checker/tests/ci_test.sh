#!/usr/bin/env bash
# ci_test.sh TENURE CLIENT
# What `tenure run` and `tenure check` give a CI service: JUnit XML, annotations and a job summary.
set -u
here=$(dirname "$(realpath "$0")")
tenure=$(realpath "$1") client=$(realpath "$2")
# shellcheck source=checker/tests/expect.sh
. "$here/expect.sh"
export GITHUB_STEP_SUMMARY=summary

# publish STATUS COMMAND ARGUMENT...
# It keeps standard error, where the annotations are.
publish() {
  rm -f junit.xml summary
  "$tenure" "$2" --junit junit.xml --github "${@:3}" >/dev/null 2>out
  local status=$?
  ((status == $1)) || wrong "${*:2} gave $status; expected $1"
  xmllint --noout junit.xml || wrong "the XML is not well formed"
}

# xml XPATH VALUE
xml() { [[ $(xmllint --xpath "string($1)" junit.xml) == "$2" ]] || wrong "$1 is not '$2' in $(<junit.xml)"; }
# counts TESTS FAILURES ERRORS
counts() { xml 'concat(//@tests, " ", //@failures, " ", //@errors, " ", count(//testcase))' "$* $1"; }
summary() { grep -qF -- "$1" summary || wrong "expected '$1' in $(<summary)"; }

publish 0 run -- "$client" busy-memory fixed
counts 1 0 0
lacks ::error
summary "### tenure run: clean"

# A finding is pinned to the line of its last call.
line=$(grep -nF "// [busy-memory]" "$here/client.cpp" | cut -d: -f1)
message="memory#1 is destroyed while work that uses it is in flight"
publish 1 run --trace trace -- "$client" busy-memory
counts 1 1 0
xml //failure/@type destroy-in-flight
xml //failure/@message "$message"
xml "contains(//failure, 'client.cpp:$line')" true
has "client.cpp,line=$line,title=destroy-in-flight::destroy-in-flight: $message%0A"
summary "### tenure run: failed"
summary "<pre>destroy-in-flight: $message"

publish 0 check trace --suppress destroy-in-flight
counts 1 0 0
summary "0 findings, 1 suppressed"

publish 7 run -- sh -c 'exit 7'
counts 1 0 1
has "::error title=error::the exit status is 7"

# Each finding is a test case. OFFLOAD_TRACE's text has no source lines to pin one to.
sed /olSyncQueue/d "$here/data/offload-trace.txt" >text
publish 1 check text
counts 2 2 0
[[ $(grep -c '^::error title=destroy-in-flight::' out) == 2 ]] || wrong "expected two annotations"

# The names of a program's functions and files stay text in XML, in Markdown and in an annotation.
function='operator<<(</pre></failure>&amp;]]>"*a*'
jq -c --arg function "$function" \
  'if .source then .frames = [$function + "\u0001\n::warning::", "a,b:100%.cpp", 7] else . end' trace >named
publish 1 check named
counts 1 1 0
xml "contains(//failure, '$function?')" true
has "::error file=a%2Cb%3A100%25.cpp,line=7,title=destroy-in-flight::"
has "%0A::warning:: at a,b:100%25.cpp:7"
[[ $(grep -c '^ *::' out) == 1 ]] || wrong "a name became a command to the runner"
summary 'operator&lt;&lt;(&lt;/pre&gt;&lt;/failure&gt;&amp;amp;]]&gt;&quot;*a*'

publish 2 check '<absent>'
counts 1 0 1
xml "starts-with(//error/@message, '<absent>: cannot read it')" true

((failures == 0))
