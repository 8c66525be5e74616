#!/usr/bin/env bash
# tenure-c++ as users call it. $1 is the folder that holds it and tenure.
set -euo pipefail
PATH=$1:$PATH
export TENURE_OFFLOAD=mock
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
mkdir "$folder/a space" && cd "$folder/a space"
trap 'echo "line $LINENO failed" && cat log' ERR

# Fails, and says TEXT exactly once.
refused() {
  local text=$1 && shift
  if tenure-c++ "$@" >log 2>&1; then return 1; fi
  [[ $(grep -c -- "error:.*$text" log) == 1 ]]
}

cat >twice.cpp <<'END'
#include <sycl/sycl.hpp>
#ifdef __SYCL_DEVICE_ONLY__
#include "factor.h"
#else
#define FACTOR 0
#endif
SYCL_EXTERNAL int twice(int x) { return FACTOR * x; }
END
echo '#define FACTOR 2' >factor.h
cat >main.cpp <<'END'
#include <sycl/sycl.hpp>
SYCL_EXTERNAL int twice(int);
int notExternal(int), variable;
extern "C" int run() {
  sycl::queue queue;
  int *out = sycl::malloc_shared<int>(1, queue);
  queue.single_task([=] { *out = BODY; }).wait();
  std::string text(40, 'x');
  return *out + text.append(text).find('x');
}
int main() { std::cout << run(); }
END

# As CMake's compiler, with an archive that only device code needs, and a header that only it reads.
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(User CXX)
add_library(twice STATIC twice.cpp)
add_executable(main main.cpp)
target_compile_options(main PRIVATE "-DBODY=twice(21)" -O2 -fsycl)
target_link_libraries(main twice)
END
cmake -G Ninja -B build -DCMAKE_CXX_COMPILER=tenure-c++ >log
ninja -C build >log
[[ $(build/main) == 42 ]]
echo '#define FACTOR 3' >factor.h
ninja -C build >log
[[ $(build/main) == 63 ]]

# A library that a C program opens unmaps, though it brings in the C++ library and the runtime.
cat >host.c <<'END'
#include <dlfcn.h>
int main(void) {
  void *library = dlopen("./plugin.so", RTLD_NOW);
  int result = ((int (*)(void))dlsym(library, "run"))();
  dlclose(library);
  return result != 6 || dlopen("./plugin.so", RTLD_NOW | RTLD_NOLOAD);
}
END
clang-22 host.c -o host
echo '-std=c++20 -shared -fPIC "-DBODY=twice(2)"' >options
tenure-c++ @options main.cpp twice.cpp -o plugin.so
./host

tenure-c++ -c twice.cpp -fsycl-targets=nvptx64-nvidia-cuda,amd_gpu_gfx1100,spir64 \
  -Xsycl-target-backend=nvptx64-nvidia-cuda --cuda-gpu-arch=sm_86
tenure inspect twice.o >log
for target in sm_86 gfx1100 spirv64; do grep -q $target log; done

refused "'sm90' is no target" -fsycl-targets=sm90 twice.cpp
refused "undeclared identifier 'oops'" -fsycl-targets=mock,sm_90 -DBODY=oops main.cpp
refused "calls notExternal(int), which has no device code" -shared -fPIC '-DBODY=notExternal(1)' main.cpp
refused "variable, which is neither a constant" -DBODY=variable main.cpp
[[ ! -e a.out && ! -e main.o ]]
echo '#error only here' >factor.h
refused "only here" -c twice.cpp -fsycl-targets=mock,spir64
[[ ! -e twice.o ]]

# What is not SYCL does not need the runtime.
echo 'int main() {}' | tenure-c++ -nostdinc -fsycl-targets=sm_80 -x c++ - -o plain
ldd plain >log
if grep -q libtenure log; then false; fi

# With --instrument the search sees a race between host tasks, and none where an event orders them.
cat >tasks.cpp <<'END'
#include <sycl/sycl.hpp>
int count;
int main(int arguments, char **) {
  sycl::queue queue;
  sycl::event last;
  for (int i = 0; i < 2; ++i)
    last = queue.submit([&](sycl::handler &commands) {
      if (arguments > 1)
        commands.depends_on(last);
      commands.host_task([] { ++count; });
    });
  queue.wait();
  int *out = sycl::malloc_shared<int>(1, queue);
  queue.single_task([=, seen = count] { *out = seen; }).wait();
  std::cout << *out;
  sycl::free(out, queue);
}
END
tenure-c++ --instrument -g tasks.cpp -o tasks
[[ $(./tasks ordered) == 2 ]]
unset TENURE_OFFLOAD
tenure fuzz --seed 1 --jobs 1 --cases 30 -- ./tasks ordered >log 2>&1
if tenure fuzz --seed 1 --jobs 1 --cases 100 -- ./tasks >log 2>&1; then false; fi
grep -q '^data-race' log
grep -q 'tasks.cpp:10' log
