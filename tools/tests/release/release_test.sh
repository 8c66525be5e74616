#!/usr/bin/env bash
# release_test.sh TREE
# What was written against release 0.1.0 still works, and what it stored still opens. TREE is a build
# folder, or an installed tree; the release's own passes too. Only add to the files here.
set -u
here=$(dirname "$(realpath "$0")") prefix=$(realpath "$1")
# shellcheck source=checker/tests/expect.sh
. "$here/../../../checker/tests/expect.sh"
export LC_ALL=C
unset GITHUB_STEP_SUMMARY "${!TENURE_@}"

must() { "$@" >out 2>&1 || { wrong "$*" && exit 1; }; }
# prints TEXT COMMAND...
prints() { [[ $("${@:2}" 2>out) == "$1" ]] || wrong "${*:2} did not print '$1'"; }
# kept FILE: standard input has every line of FILE.
kept() { comm -13 <(sort -u) <(sort "$1") >out; }

if [[ -f $prefix/CMakeCache.txt ]]; then
  must cmake --install "$prefix" --prefix installed
  prefix=$PWD/installed
fi
tenure=$prefix/bin/tenure
cp -r "$here"/stored/* .
touch -d @1000000000 tools/ld.lld # Its date is in the cache's key.

# The files, the CMake package and the headers.
kept "$here/files.txt" < <(cd "$prefix" && find . -printf '%P\n')
[[ ! -s out ]] || wrong "these files are no longer installed"
must cmake -S "$here/programs" -B built -G Ninja -DCMAKE_PREFIX_PATH="$prefix" \
  -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22
must cmake --build built
cp built/client . && cp built/libsubject.so subject.so
built/api --gtest_brief=1 >out 2>&1 || wrong "the C++ API"
prints "mock NVIDIA sm_90: 10 993 2" env TENURE_OFFLOAD=mock built/sycl
TENURE_OFFLOAD=mock built/swizzles >out 2>&1 || wrong "swizzles.cc fails at line $?"
prints "my device: 1 1 2" env TENURE_OFFLOAD=built/libown-offload.so built/sycl no-kernels
prints "$prefix/bin/tenure-c++" realpath "$(pkg-config --with-path "$prefix/lib/pkgconfig" --variable=cxx tenure)"

# The release's binaries ask for libtenure.so, and for symbols with no version.
nm -D --defined-only --without-symbol-versions "$prefix/lib/libtenure.so" | cut -d' ' -f3 >exported
kept "$here/symbols.txt" <exported
[[ ! -s out ]] || wrong "these symbols are no longer exported"
# Today's headers call more than those, so the stand-in for the release's library has them all.
mkdir unversioned && sed 's/.*/char &;/' exported | grep '^char _ZT[ISVT]' >unversioned.c
sed 's/.*/void &(void) {}/' exported | grep -v '^void _ZT[ISVT]' >>unversioned.c
must clang-22 -shared -fPIC -Wl,-soname,libtenure.so unversioned.c -o unversioned/libtenure.so
must "$prefix/bin/tenure-c++" built/CMakeFiles/sycl.dir/sycl.cc.o unversioned/libtenure.so -o old
readelf -d old >out && has '[libtenure.so]' && lacks '[libtenure.so.'
prints "mock NVIDIA sm_90: 10 993 2" env TENURE_OFFLOAD=mock ./old

# Every spelling of a target, and the options that are accepted for other compilers' sake.
echo '#include <sycl/tenure/site.h>' >empty.cpp
must "$prefix/bin/tenure-c++" -c empty.cpp -fsycl -fsycl-unnamed-lambda -fno-sycl-rdc -sycl-std=2020 \
  -fsycl-targets=mock,x86_64,native_cpu,spir64_x86_64,spirv64,spir64,spir64_gen,intel_gpu_pvc \
  -fsycl-targets=sm_90,nvidia_gpu_sm_90,nvptx64-nvidia-cuda,gfx90a,amd_gpu_gfx90a,amdgcn-amd-amdhsa \
  -Xsycl-target-backend=nvptx64-nvidia-cuda --cuda-gpu-arch=sm_90 --offload-arch=gfx90a
prints 4 jq '.images | length' <("$tenure" inspect empty.o --json)
must "$prefix/bin/tenure-c++" --version
must "$prefix/bin/tenure-slurm" --help
check 0 "tenure " --version

# gives STATUS NAME COMMAND ARGUMENT...
# Also notes the path and type of each key in the command's JSON, after NAME.
gives() {
  "$tenure" "$3" --json --junit junit.xml --github "${@:4}" >"$2.json" 2>out
  local status=$?
  ((status == $1)) || wrong "${*:3} gave $status, not $1"
  xmllint --noout junit.xml 2>out || wrong "${*:3} wrote no JUnit"
  rm -f junit.xml
  keys "$2" "$2.json"
}
keys() {
  jq -r --arg name "$1" 'paths as $path | ($path | map(if type == "number" then "[]" else "." + . end) | add)
    as $key | getpath($path) | type | "\($name) \($key)", (select(. != "null") | "\($name) \($key): \(.)")' "$2" >>keys
}
holds() { [[ $(jq "$2" "$1.json") == true ]] || { cp "$1.json" out && wrong "$1 does not meet $2"; }; }

gives 0 rules rules
gives 0 devices devices --offload mock
for file in version-1 version-2 compiled; do gives 0 inspect inspect $file.fatbin; done
holds inspect '.images[0].kernels[0].name == "_ZTS3Sum"'

gives 0 replay replay every-step.scenario every-choice.scenario --offload mock --out none --report page.html
holds replay '.cases == 2' # More would mean that a saved choice no longer fits.
gives 0 replay replay every-step.scenario --real-libraries --free-threads
gives 0 replay replay shards/1 --subject ./subject.so
LEAK=1 gives 1 finding replay shards/1 --subject ./subject.so
holds finding '.findings[0].rule == "leak"'

gives 0 fuzz fuzz --seed 1 --cases 20 --time 60 --threads 2 --faults --keep-going --shard 1/2 --jobs 1 \
  --offload mock --out clean --report page.html
gives 0 fuzz fuzz --seed 1 --cases 1 --real-libraries --free-threads --out real
LEAK=1 gives 1 found fuzz --seed 1 --cases 40 --subject ./subject.so --out leaks
keys record leaks/shard-1-of-1.json
check 0 "going on from stopped/shard-1-of-1.json, after 1000 cases" fuzz --seed 1 --time 3 --jobs 1 --out stopped

gives 1 merge merge shards --out merged
holds merge '.cases == 40 and .findings[0].rule == "leak"'
LEAK=1 check 1 leak replay merged --subject ./subject.so
gives 3 part merge clean --out part

gives 0 explore explore merged/*.scenario --bound 1 --faults --time 60 --offload mock --out none --report page.html
gives 0 explore explore merged/*.scenario --bound 0 --no-faults --real-libraries
LEAK=1 gives 1 explored explore merged/*.scenario --no-faults --subject ./subject.so --out explored

gives 0 run run --offload mock --api 22 --reuse-addresses --sweep -- ./client
gives 0 run run --fail 1 -- ./client twice
gives 0 run run --suppress double-destroy:queue --suppress leak -- ./client twice
gives 1 caught run --trace trace --report page.html --perfetto perfetto.json -- ./client twice
keys trace trace
check 7 "" run -- sh -c 'exit 7'

gives 1 check check twice.trace --report page.html --perfetto perfetto.json
holds check '[.findings[].rule] == ["double-destroy"]'
check 1 "main at /src/client.c:" check - <twice.trace
gives 0 check check twice.trace --suppress double-destroy

for command in replay explore check merge inspect; do check 2 absent "$command" absent; done
check 2 --unknown fuzz --unknown

kept "$here/keys.txt" <keys
[[ ! -s out ]] || wrong "these JSON keys are gone, or have another type"

((failures == 0))
