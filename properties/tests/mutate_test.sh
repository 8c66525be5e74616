#!/usr/bin/env bash
# Each rule of tenure-mutate makes the change that it names, and with no mutant on nothing changes.
set -euo pipefail
mutate=$1 compiler=$2 switch=$(realpath "$(dirname "$0")/../mutants/generated/switch.h")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir -p from/part

cat >from/part/sample.h <<'END'
#include <atomic>
#include <cstdio>
#include <mutex>
#define TWICE(x) if (x) ++x
struct Mutex {
  bool held = false;
  void lock();
  void unlock();
};
struct Cell {
  int value;
  ~Cell();
};
constexpr int constant(int x) { return x > 0 ? x : 0; }
template <int N> int dependent() {
  constexpr bool small = N == 1 || N == 2;
  if constexpr (small && N > 0)
    throw N;
  throw 0;
}
inline int (*instance)() = dependent<1>;
inline int statement(int x) {
  if constexpr (constant(1) > 0)
    x += 1;
  TWICE(x);
  if (x > 9)
    return 0;
  throw x;
}
inline int choice(bool a, bool b) { return a && b ? 1 : 2; }
inline int loop(int x) {
  while (++x < 3)
    ;
  return x;
}
inline bool lock(Mutex &mutex) {
  const std::scoped_lock held(mutex);
  return mutex.held;
}
inline int copy(Cell &cell) {
  const Cell before = cell;
  const int later = ++cell.value;
  return before.value;
}
inline int capture(int x) {
  const auto get = [x] { return x; };
  return ++x, get();
}
struct Atomic {
  int load(std::memory_order order = std::memory_order_seq_cst) { return int(order); }
};
inline int order(Atomic a) { return a.load(std::memory_order_acquire) * 10 + a.load(); }
END
cat >from/main.cpp <<'END'
#include "part/sample.h"
#include <cstdlib>
void Mutex::lock() { held = true; }
void Mutex::unlock() { held = false; }
Cell::~Cell() { *static_cast<volatile int *>(&value) = -1; }
unsigned on;
bool (*const tenureMutantIsOn)(unsigned) noexcept = [](unsigned mutant) noexcept { return mutant == on; };
void *(*const tenurePrivateMutex)() noexcept = []() noexcept -> void * { static Mutex other; return &other; };
int main(int, char **arguments) {
  on = std::atoi(arguments[1]);
  Mutex mutex;
  Cell cell{1};
  try { std::printf("%d", statement(0)); } catch (int x) { std::printf("%d", x); }
  try { std::printf(" %d", statement(20)); } catch (int x) { std::printf(" %d", x); }
  std::printf(" %d%d%d %d %d", choice(false, true), choice(true, false), choice(true, true), loop(0), lock(mutex));
  std::printf(" %d %d %d\n", copy(cell), capture(1), order({}));
}
END
"$mutate" from to part -- from/main.cpp from/main.cpp -- -std=c++20
"$compiler" -std=c++20 -w -include "$switch" to/main.cpp -o sample
[[ $(wc -l <from/part/sample.h) == $(wc -l <to/part/sample.h) ]]

number=0
{
  echo "none: $(./sample -1)"
  cut -d' ' -f2- to/mutants.list | while read -r name; do echo "$name: $(./sample "$number")" && ((++number)); done
} | diff - <(cat <<'END'
none: 2 0 221 3 1 1 1 25
dependent: drop-statement: throw N: 2 0 221 3 1 1 1 25
statement: drop-statement: x += 1: 0 0 221 3 1 1 1 25
statement: always-true: x > 9: 0 0 221 3 1 1 1 25
statement: drop-branch: x > 9: 2 22 221 3 1 1 1 25
choice: always-false: a && b: 2 0 222 3 1 1 1 25
choice: always-true: a: 2 0 121 3 1 1 1 25
choice: always-true: b: 2 0 211 3 1 1 1 25
loop: while-to-if: ++x < 3: 2 0 221 1 1 1 1 25
lock: drop-lock: mutex: 2 0 221 3 0 1 1 25
copy: copy-to-reference: cell: 2 0 221 3 1 2 1 25
copy: copy-to-reference: ++cell.value: 2 0 221 3 1 1 1 25
capture: capture-by-reference: x: 2 0 221 3 1 1 2 25
order: relax-order: std::memory_order_acquire: 2 0 221 3 1 1 1 5
order: relax-order: a.load(): 2 0 221 3 1 1 1 20
END
)
