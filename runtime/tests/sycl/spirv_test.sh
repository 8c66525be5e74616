#!/usr/bin/env bash
# The SYCL tests with only their SPIR-V, on the mock's Intel device. $1 is the build folder.
set -u
tenure=$(realpath "$1")/tests/sycl_test_spirv
# shellcheck source=checker/tests/expect.sh
. "$(dirname "$0")/../../../checker/tests/expect.sh"
export TENURE_OFFLOAD=mock TENURE_MOCK_DEVICES=spirv64

TENURE_TOOLS=$PWD check 1 "install Khronos' translator" --gtest_filter=Kernels.AnNdItemKnowsWhereItIs
if ! compgen -c llvm-spirv | grep -qE '^llvm-spirv-(19|2[012])$'; then
  echo "skipped: there is no llvm-spirv-19 or later"
  exit $((failures == 0 ? 77 : 1))
fi
check 0 "PASSED" --gtest_brief=1

((failures == 0))
