#!/usr/bin/env bash
# An installed tree works after it is moved, for the command line, CMake and pkg-config.
set -euo pipefail
build=$(realpath "$1") consumer=$(dirname "$(realpath "$0")")/consumer
cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT
set -x

cmake --install "$build" --prefix first >/dev/null
mv first moved
PATH=$PWD/moved/bin:$PATH
share=$PWD/moved/share/doc/tenure
if find moved/{bin,lib} -type f -exec readelf -d {} + 2>/dev/null | grep -E 'R(UN)?PATH.*[[:]/'; then
  exit 1 # It would look for a library outside the tree.
fi

[[ $(tenure --version) == "tenure $(pkg-config --with-path moved/lib/pkgconfig --modversion tenure)" ]]
tenure fuzz --seed 1 --cases 50 --threads 2 >/dev/null
tenure replay --real-libraries "$share/scenarios/library/shared-name.scenario"

read -ra flags < <(pkg-config --with-path "$PWD/moved/lib/pkgconfig" --cflags --libs tenure)
echo '#include <tenure/target.h>
int main() { return tenure::Target::named("sm_90").computeCapability() != 90; }' >core.cpp
g++ -std=c++20 core.cpp "${flags[@]}" -o core
./core

cmake -S "$consumer" -B consumer -G Ninja -DCMAKE_CXX_COMPILER=clang++-22 \
  -DCMAKE_PREFIX_PATH="$PWD/moved" -DEXAMPLES="$share/examples" >/dev/null
cmake --build consumer --target use
tenure run -- consumer/first_kernel
