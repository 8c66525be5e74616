#!/usr/bin/env bash
# memory_test.sh TENURE FOLDER
# In instrumented programs, from g++ and from clang, each mistake is found and nothing else is blamed.
tenure=$(realpath "$1") folder=$(realpath "$2")
# shellcheck source=checker/tests/expect.sh
source "$(dirname "$0")/../../../../checker/tests/expect.sh"
search=(fuzz --seed 1 --jobs 1)

# finds TEXT NAME [OPTION...]
finds() {
  rm -rf findings
  check 1 "$1" "${search[@]}" --cases 500 "${@:3}" -- "$mistakes" "$2"
  lacks 'did not repeat'
}

for compiler in gcc clang; do
  mistakes=$folder/mistakes-$compiler
  for name in locks waits atomics prebuilt pipes reuse kept children; do
    "$folder/ordered-$compiler" $name || wrong "$name does not run alone"
    check 0 '60 cases' "${search[@]}" --cases 60 -- "$folder/ordered-$compiler" $name
  done

  for name in lost-update relaxed-flag shared-lock beside-a-library copies; do
    finds 'data-race: a ' $name
    has 'thread 1 '
    has 'thread 2 '
    has 'mistakes.cpp:'
  done
  finds ': switch to thread 61' needle --suppress data-race
  (($(cat findings/*.schedule | wc -l) <= 4)) || wrong 'the schedule is not shrunk'
  finds 'crash: ' lost-update --suppress data-race
  finds 'by thread 4' two-races --suppress data-race:increment

  finds 'at atomic 1: stale value 1' weak-flags
  check 1 'crash: ' replay findings/*.schedule -- "$mistakes" weak-flags

  finds 'use-after-free: the main thread reads 4 bytes at offset 4 of a freed block' stale-element
  has 'the main thread freed the memory'
  has 'grow'
  has 'the main thread allocated the memory'

  finds '2 blocks and 64 bytes leak in all' cycle
  has 'thread 1 allocated the memory'
  finds 'leak: nothing points to a block of 5 bytes' lost-text
  rm -r findings
  check 0 'suppressed' "${search[@]}" --cases 5 --suppress leak:lostText -- "$mistakes" lost-text
done

echo 'int main() {}' >empty.cpp
for sanitizer in address thread; do
  g++ -fsanitize=$sanitizer empty.cpp -o sanitized
  check 2 'tenure-instrument' "${search[@]}" -- ./sanitized
done
exit $failures
