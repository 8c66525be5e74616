#!/bin/bash
# queue_programs.sh BUILD [alone|run|fuzz]...
# Runs each program of queue_programs.cpp in both modes of a queue: by itself, under `tenure run`, and
# for CASES cases of `tenure fuzz`.
set -u
build=$1
shift
failed=0

# NAME STATUS SEARCHED. A search cannot take one that spins in a kernel, measures or needs a signal.
programs="
independent-tasks 0 yes
task-submits-and-waits 0 yes
errors-of-dependencies 0 yes
event-behind-a-long-kernel 0 no
concurrent-commands 0 no
waiting-queues-take-no-thread 0 no
heap-stays-flat 0 no
long-chains 0 no
failed-calls 0 yes
statics-wait 0 yes
exit-inside-a-wait 3 no
exit-from-a-task 3 yes
exit-while-tasks-are-fed 3 yes
exit-while-tasks-pile-up 3 yes
exit-while-a-task-resubmits 3 yes
constructor-waits 0 yes"

expect() {
  local wanted=$1 said
  shift
  said=$(timeout "${PATIENCE:-300}" "$@" 2>&1 </dev/null)
  local status=$?
  [[ $status == "$wanted" ]] && return
  printf 'TENURE_QUEUES=%s %s gave %s, not %s:\n%s\n' "$TENURE_QUEUES" "$*" $status "$wanted" "$said"
  failed=1
}

for how; do
  for mode in ordered concurrent; do
    export TENURE_QUEUES=$mode
    while read -r name status searched; do
      [[ $name =~ ${ONLY:-.} ]] || continue
      program=("$build/tests/queue_programs" "$name" "$build/lib/libqueue-library.so")
      case $how:$name in
      alone:constructor-waits) # With no cache, the worker lets go of the last use of a program.
        expect 0 "${program[@]}"
        expect 0 env TENURE_CACHE=off "${program[@]}"
        ;;
      alone:*) expect "$status" "${program[@]}" ;;
      run:heap-stays-flat) ;; # The checker's own history grows.
      run:failed-calls) expect 0 "$build/bin/tenure" run --sweep -- "${program[@]}" ;;
      run:*) expect "$status" "$build/bin/tenure" run -- "${program[@]}" ;;
      fuzz:*)
        [[ $searched == no ]] ||
          expect 0 "$build/bin/tenure" fuzz --seed 1 --cases "${CASES:-25}" --jobs 1 \
            --status "$status" --out "$build/findings/$name" -- "${program[@]}"
        ;;
      esac
    done <<<"$programs"
  done
done
exit $failed
