#!/usr/bin/env bash
# No AMD or Intel GPU runs these images in CI, so LLVM's and Khronos's tools check that each has what
# liboffload's plugin will look for. The argument is the folder of prebuilt kernels.
set -u
cd "$1" || exit
failures=0

# has PATTERN COMMAND...: the command works, and a part of its output, as one line, matches.
has() {
  local output
  output=$("${@:2}") && tr -s ' \n' ' ' <<<"$output" | grep -qE -- "$1" && return
  echo "FAILED: '${*:2}' shows nothing like '$1'"
  failures=$((failures + 1))
}

# check IMAGE GLOBAL KERNEL:BYTES...: BYTES is the size of the arguments that the host packs.
check() {
  local amd=(gfx90a/"$1"-*) intel=(spirv64/"$1"-*) kernel
  has 'OS/ABI: AMDGPU - HSA ABI Version: [3-9] Type: DYN .* gfx90a' llvm-readelf-22 -h "${amd[@]}"
  has '^ ?$' llvm-nm-22 -D --undefined-only "${amd[@]}"
  has " 4 OBJECT GLOBAL [A-Z]+ [0-9]+ $2 " llvm-readelf-22 --dyn-syms "${amd[@]}"
  has '^ ?$' spirv-val "${intel[@]}"
  has 'OpMemoryModel Physical64 OpenCL' spirv-dis "${intel[@]}"
  has "LinkageAttributes \"$2\" Export" spirv-dis "${intel[@]}"
  for kernel in "${@:3}"; do
    local name=${kernel%:*} bytes=${kernel#*:}
    name=_ZTS${#name}$name
    has " $name.kd " llvm-nm-22 -D "${amd[@]}"
    has "kernarg_segment_size: $bytes .max_flat_workgroup_size: 1024 .name: $name " \
      llvm-readelf-22 --notes "${amd[@]}"
    has "s_endpgm" llvm-objdump-22 "--disassemble-symbols=$name" "${amd[@]}"
    has "OpEntryPoint Kernel %$name \"$name\"" spirv-dis "${intel[@]}"
  done
}

check contract counter add:16 count:8 mix:40
check probe global7 probe0:32 probe7:32
((failures == 0))
