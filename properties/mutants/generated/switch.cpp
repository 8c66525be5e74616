// A library of its own, so that the search sees none of its accesses.
#include "switch.h"

#include "switch_state.h"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

namespace {

using tenure::mutant::SwitchState;

SwitchState *mapState() noexcept {
  const char *path = std::getenv(SwitchState::variable);
  if (path == nullptr)
    return nullptr;
  const int file = open(path, O_RDWR);
  void *mapped = mmap(nullptr, sizeof(SwitchState), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (mapped == MAP_FAILED) {
    std::perror(path);
    std::abort();
  }
  close(file);
  return static_cast<SwitchState *>(mapped);
}

SwitchState *const state = mapState();

void *nextMutex() noexcept {
  thread_local std::array<pthread_rwlock_t, 64> mutexes{};
  thread_local std::size_t next = 0;
  return &mutexes[next++ % mutexes.size()];
}

bool isOn(unsigned mutant) noexcept {
  if (state == nullptr)
    return false;
  state->reached[mutant] = true;
  return mutant == state->on;
}

} // namespace

void *(*const tenurePrivateMutex)() noexcept = nextMutex;
bool (*const tenureMutantIsOn)(unsigned) noexcept = isOn;
