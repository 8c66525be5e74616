#!/usr/bin/env bash
# The host and the device agree, or the build fails at a source line. $1 holds tenure-c++.
set -u
tenure=$(realpath "$1")/tenure-c++
# shellcheck source=checker/tests/expect.sh
. "$(dirname "$0")/../../checker/tests/expect.sh"
export TENURE_OFFLOAD=mock

# write FILE: standard input, after a first line that has what every case needs. That is less than
# <sycl/sycl.hpp>, which takes twice as long to compile.
echo '#include <sycl/tenure/queue.h>
#include <sycl/tenure/usm.h>
#include <cstdio>
using sycl::ext::oneapi::experimental::device_global;' >common.h
write() { cat <(echo '#include "common.h"') - >"$1"; }
# refused TEXT ARGUMENT...
refused() { check 1 "$1" -fsycl-targets=mock "${@:2}"; }

write shifted.cpp <<'END'
void run(sycl::queue &queue, int *p) {
#ifdef __SYCL_DEVICE_ONLY__
  [] { int a = 0; }(), [] {}();
#else
  [] {}();
#endif
#if CASE == 1
  queue.single_task([=] { p[0] = 1; });
#elif !defined(__SYCL_DEVICE_ONLY__)
  queue.single_task<class OnlyOnTheHost>([=] { p[0] = 1; });
#endif
}
END
refused "shifted.cpp:9: error: the device code for mock does not have this kernel" -c -w -DCASE=1 shifted.cpp
refused "shifted.cpp:11: error: the device code for mock does not have this kernel" -c -w shifted.cpp
[[ ! -e shifted.o ]] || wrong "a refused source left an object"
write swapped.cpp <<'END'
void run(sycl::queue &queue, int *p) {
#ifdef __SYCL_DEVICE_ONLY__
  queue.single_task<class K>([=] { *p = 1; });
#else
  queue.single_task<class K>([=] { *p = 2; });
#endif
}
END
refused "swapped.cpp:6: error: the device code for mock has another kernel under this one's name, at swapped.cpp:4" -c swapped.cpp

write layouts.cpp <<'END'
#ifdef DIFFERS
struct Point { float y, x; };
#define ONLY(a, b) a
#else
struct Point { float x, y; };
#define ONLY(a, b) b
#endif
void run(sycl::queue &queue, float *p, Point point, float a, float b) {
  queue.single_task([=] { *p = BODY; });
}
END
printf '#ifdef __NVPTX__\n#define DIFFERS\n#endif\n' >nvidia.h
check 1 "layouts.cpp:10: error: in what this kernel captures, 'point.x' is at an offset of 0 bytes on the host, but 4 bytes on the device (sm_90)" \
  -fsycl-targets=sm_90 -c -include nvidia.h -DBODY=point.x layouts.cpp
check 1 "'b' is captured only on the host" -fsycl-targets=sm_90 -c -include nvidia.h '-DBODY=ONLY(a, b)' layouts.cpp

write captures.cpp <<'END'
struct Solver {
  int steps;
  void run(sycl::queue &queue, int *p, int k, std::vector<int> values) {
    const auto inner = [&k] { return k; };
    const auto holder = [values] { return 1; };
    const struct { std::string names[2]; } nested;
    queue.single_task(KERNEL);
  }
};
template <class T> void keep(T) {}
void use() { keep(&Solver::run); }
END
refused "captures.cpp:8: error: a kernel captures 'p' by reference" -c -w '-DKERNEL=[&] { *p = 1; }' captures.cpp
refused "captures.cpp:5: error: a kernel captures 'k' by reference" -c -w '-DKERNEL=[=] { *p = inner(); }' captures.cpp
refused "captures.cpp:8: error: a kernel captures 'this' implicitly" -c -w '-DKERNEL=[=] { *p = steps; }' captures.cpp
refused "only what is device copyable" -c -w '-DKERNEL=[=] { *p = holder() + sizeof nested.names; (void)&nested; }' captures.cpp
has "captures.cpp:8:" && has "std::vector<int>" && has "basic_string"

write unusable.cpp <<'END'
[[gnu::hot]] int hot(int);
int variable;
static int helper(int *p) {
  BODY;
  return 0;
}
void run(sycl::queue &queue, int *p) {
  queue.single_task<class Solve>([=] { *p = helper(p); });
}
END
for case in 'if (*p) throw 1:throws an exception' 'p = new int:calls operator new' 'hot(1):calls hot(int), which has no' \
  '*p = variable:uses the variable variable'; do
  refused "error: kernel run(" -shared -fPIC "-DBODY=${case%:*}" unusable.cpp
  grep -q "^unusable.cpp:5:[0-9]*: .*Solve at unusable.cpp:9 ${case#*:}" out || wrong "${case%:*}"
  grep -q '^unusable.cpp:9:[0-9]*: note: called from here' out || wrong "no call is shown"
done

write attributes.cpp <<'END'
void run(sycl::queue &queue) {
  queue.parallel_for(sycl::nd_range<1>(64, 64), [](sycl::nd_item<1>) [[ATTRIBUTE]] {});
}
END
refused "cannot honour the kernel attribute intel::max_work_group_size" -c -w '-DATTRIBUTE=intel::max_work_group_size(16)' attributes.cpp
has "attributes.cpp:3:"

write needs.cpp <<'END'
const char *notCode = "[[sycl::device_has(";
template <int Size> struct Sized {
  void operator() [[sycl::reqd_work_group_size(2, Size)]] (sycl::nd_item<2>) const {}
};
template <class Launch> void attempt(Launch launch) try {
  launch().wait(), std::printf("ran ");
} catch (const sycl::exception &error) {
  std::printf("%s ", error.code().message().c_str());
}
int main() {
  sycl::queue queue;
  [[nodiscrad]] const sycl::nd_range<2> space({2, 8}, {2, 4});
  attempt([&] { return queue.parallel_for(space, Sized<4>()); });
  attempt([&] { return queue.parallel_for(space, Sized<8>()); });
  attempt([&] { return queue.parallel_for(space, Sized<1000>()); });
  attempt([&] { return queue.parallel_for(space, [](auto) noexcept [[sycl::reqd_sub_group_size(1 + 2)]] {}); });
  attempt([&] { return queue.single_task([]() [[sycl::device_has(sycl::aspect::fp16, sycl::aspect::cpu)]] {}); });
  attempt([&] {
    return queue.parallel_for(sycl::nd_range<1>(20, 20), [](sycl::nd_item<1> at) [[intel::reqd_sub_group_size(8)]] {
      if (at.get_local_id(0) == 0) std::printf("%u ", at.get_sub_group().get_group_linear_range());
    });
  });
  std::printf("%d%d", sycl::is_compatible<Sized<8>>(queue.get_device()), sycl::is_compatible<Sized<1000>>(queue.get_device()));
}
END
check 0 "unknown attribute 'nodiscrad'" -fsycl-targets=mock -Wl,--gc-sections needs.cpp -o needs
lacks "sycl::" && lacks /usr/
no=kernel_not_supported
[[ $(./needs) == "ran nd_range $no $no $no $no 10" ]] ||
  wrong "needs.cpp printed '$(./needs)'"
[[ $(TENURE_MOCK_DEVICES=spirv64 ./needs) == *" 3 ran 10" ]] || wrong "the mock's Intel device has no sub-groups of 8"

# What two sources disagree on shows at the link.
write twice.cpp <<'END'
template <class T> device_global<T> each;
template <int N> struct Store {
  int *p;
  void operator()() const { *p = N; }
};
#if SIDE == 1
void one(sycl::queue &queue, int *p) {
  queue.single_task<class Shared>(Store<1>{p});
  queue.single_task([=] { *p = each<int>; });
}
#elif SIDE == 2
void two(sycl::queue &queue, int *p) { queue.single_task<class Shared>(Store<2>{p}); }
#elif SIDE == 3
void three(sycl::queue &queue, float *p) { queue.memcpy(each<float>, p); }
#else
device_global<int> several[2];
#endif
END
echo 'class Shared;' >shared.h
for side in 1 2 3; do check 0 "" -fsycl-targets=mock -c -fPIC -include shared.h -DSIDE=$side twice.cpp -o $side.o; done
refused "twice.cpp:3: error: kernel Shared at twice.cpp:3 has the name of another" -shared 1.o 2.o
refused "twice.cpp:2: error: the device_globals each<float> and each<int>" -shared 1.o 3.o
refused "twice.cpp:17: error: several holds several device_globals" -c twice.cpp

# All of this is legal.
write legal.cpp <<'END'
#if defined(__SSE4_2__) && defined(_REENTRANT)
#define ALIGNMENT 32
#else
#define ALIGNMENT 16
#endif
struct alignas(ALIGNMENT) Vector { float x[4]; };
struct Declared {
  Declared(int n) : n(n) {}
  Declared(const Declared &other) : n(other.n) {}
  int n;
};
template <> struct sycl::is_device_copyable<Declared> : std::true_type {};
struct Member {
  int n;
  void run(sycl::queue &queue, int *p) {
    queue.single_task([=, *this] { p[2] = n; });
    queue.single_task([this, p] { p[3] = n; });
  }
};
[[gnu::hot]] int hot(int x) { return x + 1; }
int main() {
  sycl::queue queue;
  int *p = sycl::malloc_shared<int>(5, queue);
  Vector a{{1}}, b{{20}};
  queue.single_task([p, a, b] { p[0] = a.x[0] + b.x[0]; });
  std::tuple<int, Declared> both{3, 4};
  std::vector<int> *unread = nullptr;
  queue.single_task([=] { p[1] = std::get<0>(both) * std::get<1>(both).n + !!unread; });
  (new (sycl::malloc_shared<Member>(1, queue)) Member{7})->run(queue, p);
  queue.parallel_for(sycl::nd_range<1>(32, 32), [=](sycl::nd_item<1> at) [[sycl::reqd_sub_group_size(32), sycl::work_group_size_hint(32)]] {
    p[4] = hot(at.get_sub_group().get_local_linear_range());
  }).wait();
  std::printf("%d %d %d %d %d", p[0], p[1], p[2], p[3], p[4]);
}
END
check 0 "" -fsycl-targets=mock,sm_90 -w -msse4.2 -pthread -rdynamic legal.cpp -o legal
[[ $(./legal) == "21 12 7 7 33" ]] || wrong "legal.cpp printed '$(./legal)'"
readelf -S legal >out && lacks .debug_

((failures == 0))
