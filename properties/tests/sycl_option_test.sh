#!/usr/bin/env bash
# sycl_option_test.sh BIN_FOLDER LLVM_22_FOLDER
# `--sycl` is clean on tenure's own runtime, and finds the faults of a small one.
set -u
here=$(dirname "$(realpath "$0")")
tenure=$1/tenure
# shellcheck source=checker/tests/expect.sh
. "$here/../../checker/tests/expect.sh"

claims=(--claim shared-names --claim work-in-flight)
check 0 "400 cases" fuzz --sycl "$1/tenure-c++" "${claims[@]}" --threads 3 --faults --seed 1 --cases 400 --jobs 1
lacks note:
rm -rf findings

small="clang++-22 -I$here/small_sycl -I$2/include -rdynamic $2/lib/libLLVMOffload.so"
check 1 "is still alive at shutdown" fuzz --sycl "$small" --claim shared-names --keep-going --seed 1 --cases 400 --jobs 1
has "wrong-kernel: 'launch K from"
has "kernel K was waited for, but has not run"
has "the runtime cannot make a context"
has "'poll' is left out"
[[ $(grep -v '^#' findings/leak-*.sycl | cut -d' ' -f1 | xargs) == "context queue exit tenure" ]] ||
  wrong "the finding is not shrunk to a queue and an exit"

# The race needs the last holder of a context to go while another thread unloads.
check 1 "use-after-free" fuzz --sycl "$small -DCONTEXTS" --threads 2 --suppress leak --suppress after-shutdown \
  --seed 1 --cases 4000 --jobs 1 --out race
has "~KernelsOfContext"
lacks "cannot make a context"

# The same files, without the claim that one of them needs.
check 1 "replayed 1 scenario" replay --sycl "$small" findings/leak-*.sycl
has "is still alive at shutdown"
check 0 "SIGTRAP" replay --gdb --sycl "$small" --claim shared-names findings/wrong-kernel-*.sycl <<<backtrace
has "Thread::run"
echo 'context C on gpu3' >fourth.scenario
check 2 "lists fewer GPUs" replay --sycl "$small" fourth.scenario
check 2 "which needs --claim shared-names" replay --sycl "$small" findings
check 2 "needs its runtime" replay findings/leak-*.sycl
check 2 "cannot build a program that makes a queue" fuzz --sycl false
check 2 "takes none of" fuzz --sycl "$small" --real-libraries
check 2 "requires --sycl" fuzz --claim shared-names

((failures == 0))
