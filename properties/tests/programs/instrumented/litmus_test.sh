#!/usr/bin/env bash
# litmus_test.sh TENURE FOLDER
# Each litmus test shows all the outcomes that C++ allows, and no other.
tenure=$(realpath "$1") litmus=$(realpath "$2")/litmus-gcc
# shellcheck source=checker/tests/expect.sh
source "$(dirname "$0")/../../../../checker/tests/expect.sh"

while read -r name allowed; do
  cases=100
  [[ ! $name =~ ^(causality|independent|release-sequence) ]] || cases=500
  check 0 " cases" fuzz --seed 1 --jobs 1 --cases $cases -- "$litmus" "$name" "$name.seen"
  seen=$(sort -u "$name.seen" | xargs)
  [[ $seen == "$allowed" ]] || wrong "$name shows $seen, and not $allowed"
done <<'END'
message-relaxed           00 01 10 11
message-release-only      00 01 10 11
message-acquire-only      00 01 10 11
message                   00 01 11
message-fences            00 01 11
message-release-fence     00 01 11
message-acquire-fence     00 01 11
message-one-fence         00 01 10 11
buffering-relaxed         00 01 10 11
buffering-acquire-release 00 01 10 11
buffering-weak-fences     00 01 10 11
buffering                 01 10 11
buffering-fences          01 10 11
buffering-one-fence       01 10 11
read-read                 00 01 02 11 12 22
write-read                11 12 22
causality-relaxed         00 01 10 11
causality                 00 01 11
release-sequence          00 01 11 21
release-sequence-ended    00 01 11 20 21
updates                   01 10
independent-acquire       0 1
independent               0
END
exit $failures
