#!/usr/bin/env bash
# install_test.sh BUILD 'PACKAGE, ...'
# An installed tree works after it is moved, for the command line, CMake and pkg-config, with the tools
# of the packages that the .deb depends on.
set -euo pipefail
build=$(realpath "$1") consumer=$(dirname "$(realpath "$0")")/consumer
cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT
set -x

cmake --install "$build" --prefix first >/dev/null
mv first moved
PATH=$PWD/moved/bin:$PATH
share=$PWD/moved/share/doc/tenure

# none GREP-ARGUMENT...
none() {
  local status=0
  grep -E "$@" || status=$?
  ((status == 1))
}

# Nothing looks for a library outside the tree.
find moved/bin/{tenure,tenure-c++} moved/lib -type f ! -name '*.cmake' ! -name '*.pc' -exec readelf -d {} + >dynamic
none 'R(UN)?PATH.*(\[|:)/' dynamic

# It needs no library that the next release of Debian lacks.
ldd moved/bin/tenure moved/lib/libtenure-mock.so moved/lib/tenure/22/*.so >loaded
none '=> (not found|/(usr|lib).*/lib(fmt|mimalloc))' loaded

# Only the public surface is there. A weak function would be a copy of an inline one.
find moved >files
none '/\.|/src/|/demo$' files
nm -DC --defined-only moved/lib/libtenure.so | cut -d' ' -f2- >exports
none -v '^. ((typeinfo|typeinfo name|vtable|VTT) for |virtual thunk to )?(tenure::|sycl::|__sycl_)' exports
none '^W ' exports
grep -qx 'V typeinfo for tenure::Error@@TENURE_1' exports
none -v '@@TENURE_1$' exports

mkdir tools
grep -oE '[a-z-]+-22' <<<"$2" | xargs dpkg -L | grep '^/usr/lib/llvm-22/bin/' | xargs ln -s -t tools
export TENURE_TOOLS=$PWD/tools

[[ $(tenure --version) == "tenure $(pkg-config --with-path moved/lib/pkgconfig --modversion tenure)" ]]
tenure fuzz --seed 1 --cases 50 --threads 2 >/dev/null
tenure replay --real-libraries "$share/scenarios/library/shared-name.scenario"

read -ra flags < <(pkg-config --with-path "$PWD/moved/lib/pkgconfig" --cflags --libs tenure)
echo '#include <tenure/target.h>
int main() { return tenure::Target::named("sm_90").computeCapability() != 90; }' >core.cpp
g++ -std=c++20 core.cpp "${flags[@]}" -o core
./core
# It names the ABI that it needs, so the loader refuses any other.
readelf -d core | grep -F '[libtenure.so.1]'
readelf -V core | grep -w TENURE_1

cmake -S "$consumer" -B consumer -G Ninja -DCMAKE_CXX_COMPILER=clang++-22 \
  -DCMAKE_PREFIX_PATH="$PWD/moved" -DEXAMPLES="$share/examples" >/dev/null
cmake --build consumer --target use
tenure run -- consumer/first_kernel
