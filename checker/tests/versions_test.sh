#!/usr/bin/env bash
# versions_test.sh TENURE LLVM_22_INCLUDE_FOLDER
# A version of liboffload is found or refused, and tenure's description of it is true.
set -u
here=$(dirname "$(realpath "$0")")
tenure=$(realpath "$1") real=$2/offload/OffloadAPI.h
home=$(realpath "$(dirname "$tenure")/../lib/tenure") ours=$here/../../runtime/include/tenure/liboffload
# shellcheck source=checker/tests/expect.sh
. "$here/expect.sh"

# The description, against the real header and against ones that have changed.
compare() { tenure=$here/../../tools/tenure-compare-header check "$@"; }
compare 0 "differences: 0" 22 "$real"
compare 1 "differs: olInit is ol_result_t (const ol_init_args_t *) in tenure" 23 "$real"
sed 's/\(OL_QUEUE_INFO_EMPTY =\) 1/\1 7/; s/uint32_t y;/uint64_t y;/' "$real" >changed.h
compare 1 "OL_QUEUE_INFO_EMPTY is 1 in tenure, and 7 in the header" 22 changed.h
has "differs: struct ol_dimensions_t"
{ sed 's/\(OL_MEM_INFO_LAST =\) 4/\1 5/' "$real" && echo 'ol_result_t olNewer(void);'; } >grown.h
compare 0 "new: olNewer" 22 grown.h
compare 2 "cannot read absent.h" 22 absent.h

# The mock and the checker export the functions of the description, and no others.
for version in 22 23 trunk; do
  clang-22 -E -P "-DTENURE_LIBOFFLOAD_VERSION=${version/trunk/24}" "$ours/OffloadAPI.h" | grep -oP '\bol[A-Z]\w+' | sort >described
  for library in libLLVMOffload.so libtenure-checker.so; do
    nm -D --defined-only "$home/$version/$library" | grep -oP '\bol\w+' | sort | diff described - >out ||
      wrong "$version/$library has other functions"
  done
done

# library FILE SONAME VERSION SOURCE: the mock of that version under another name, and with more.
library() {
  clang-22 -x c - -x none -fPIC -shared -I"$ours" "-DTENURE_LIBOFFLOAD_VERSION=${3/trunk/24}" -include OffloadAPI.h \
    -o "$1" "-Wl,-soname,$2,--no-as-needed,-rpath,$home/$3" "$home/$3/libLLVMOffload.so" <<<"$4"
}
# The runtime goes by the functions, whatever the file is called.
devices=(devices --offload liboffload)
for version in 22 23 trunk; do
  ln -sf "$home/$version/libLLVMOffload.so" libLLVMOffload.so.21
  TENURE_LIBOFFLOAD=$PWD/libLLVMOffload.so.21 check 0 "mock Intel spirv64" "${devices[@]}"
done
library 25.so libLLVMOffload.so.25.0 trunk ''
TENURE_LIBOFFLOAD=$PWD/25.so check 2 "is LLVM 25's liboffload, and tenure knows 22, 23 and trunk" "${devices[@]}"
TENURE_LIBOFFLOAD=$PWD/25.so check 2 "is LLVM 25's liboffload" run --offload liboffload -- true
TENURE_LIBOFFLOAD=$PWD/25.so check 0 "" run --offload liboffload --api trunk -- true
library between.so between.so 22 'void olQueryQueue(void) {}'
TENURE_LIBOFFLOAD=$PWD/between.so check 2 "it would be LLVM 23's, but has no olMemAllocAligned" "${devices[@]}"
library early.so libLLVMOffload.so.23.0git 22 ''
TENURE_LIBOFFLOAD=$PWD/early.so check 2 "its name says LLVM 23, but its functions are LLVM 22's" "${devices[@]}"

# A program gets the version that it asks for by name, or that the file which it finds has.
clang-22 -x c - -o opens <<<'#include <dlfcn.h>
int main(int count, char **words) { return dlopen(words[1], RTLD_NOW) ? 0 : 9; }'
gets() {
  check 0 "" run --trace trace -- ./opens "$2"
  [[ $(jq -r '.api // empty' trace) == "$1" ]] || wrong "$2 does not give $1"
}
gets 22 libLLVMOffload.so.22.1
gets 23 libLLVMOffload.so.23.1
gets trunk libLLVMOffload.so.24.0git
for version in 22 23 trunk; do LD_LIBRARY_PATH=$home/$version gets "$version" libLLVMOffload.so; done
gets 22 libLLVMOffload.so # There is no such file.
gets 22 absent/libLLVMOffload.so
check 2 "asks for LLVM 25's liboffload" run -- ./opens libLLVMOffload.so.25.0
check 2 "asks for LLVM 21's liboffload" fuzz --cases 1 -- ./opens libLLVMOffload.so.21.1
check 0 "" run --api trunk -- ./opens libLLVMOffload.so.25.0

# A function that only a newer trunk has gets the driver's handle, and the user a note.
cp "$home/trunk/libLLVMOffload.so" mock.so
clang-22 -x c - -fPIC -shared -o newer.so -Wl,-soname,libLLVMOffload.so.24.0 <<E2
#include <dlfcn.h>
static void *mock(const char *name) { return dlsym(dlopen("$PWD/mock.so", RTLD_NOW), name); }
#define PASS(name) long name(long a, long b, long c, long d) { return ((long (*)(long, long, long, long))mock(#name))(a, b, c, d); }
$(grep -v CodeLoc described | sed 's/.*/PASS(&)/')
long olNewer(long device, long vendor) { return ((long (*)(long, long, long, long))mock("olGetDeviceInfo"))(device, 11, 4, vendor); }
E2
ln -s newer.so libLLVMOffload.so.24.0
for binding in lazy now; do
  clang-22 -x c - -x none -I"$ours" -DTENURE_LIBOFFLOAD_VERSION=24 -o newer "-Wl,-rpath,$PWD,-z,$binding" newer.so <<'E2'
#include <OffloadAPI.h>
#include <stdio.h>
ol_result_t olNewer(ol_device_handle_t, uint32_t *);
static bool show(ol_device_handle_t device, void *vendor) { return !olNewer(device, vendor) && !printf("vendor %x\n", *(uint32_t *)vendor); }
int main(void) { uint32_t vendor; return olInit(0) || olIterateDevices(show, &vendor) || olShutDown(); }
E2
  check 0 "vendor 10de" run --offload liboffload -- ./newer
  has "olNewer is newer than tenure, so its calls pass unchecked"
done

# The mock's devices are the user's choice.
TENURE_MOCK_DEVICES=spirv64,sm_80 check 0 "gpu1  sm_80" devices
[[ $(wc -l <out) == 2 ]] || wrong "there are other devices"
for mistake in x86_64 "sm_90," gpu; do
  TENURE_MOCK_DEVICES=$mistake check 2 "TENURE_MOCK_DEVICES is '$mistake', but it takes" devices
done

((failures == 0))
