// What a source needs once `tenure-mutate` has put every mutant into it. With no mutant on, it does
// what it did before.
#pragma once

#include <atomic>
#include <type_traits>

// These are pointers, because the search takes a call through the table of imports to order the
// caller with every other thread that has made one. That would hide most races.

/// Whether this mutant is the one that is on. It is asked only where the answer makes a difference,
/// so a run that never asks about a mutant cannot find it.
extern "C" [[gnu::visibility("default")]] bool (*const tenureMutantIsOn)(unsigned mutant) noexcept;

/// Zeroed room for a mutex that no other thread has. They are taken in turn, because a destructor
/// that runs under a lock may come to the same line.
extern "C" [[gnu::visibility("default")]] void *(*const tenurePrivateMutex)() noexcept;

namespace tenure::mutant {

template <class Mutex> Mutex &privateMutex() { return *static_cast<Mutex *>(tenurePrivateMutex()); }

template <class Mutex> Mutex &orPrivate(unsigned mutant, Mutex &shared) {
  return tenureMutantIsOn(mutant) ? privateMutex<Mutex>() : shared;
}

template <class Lock> Lock privateLock() { return Lock(privateMutex<typename Lock::mutex_type>()); }

inline std::memory_order orRelaxed(unsigned mutant, std::memory_order order) {
  return tenureMutantIsOn(mutant) ? std::memory_order_relaxed : order;
}

template <class T> T copyOf(const T &original) { return original; }

} // namespace tenure::mutant

/// Initialises a reference. A macro, so that the copy lives as long as the reference does.
#define TENURE_COPY_OR_ORIGINAL(number, ...)                                                       \
  (tenureMutantIsOn(number)                                                                        \
       ? (__VA_ARGS__)                                                                             \
       : const_cast<decltype((__VA_ARGS__))>(                                                      \
             static_cast<const std::remove_reference_t<decltype((__VA_ARGS__))> &>(                \
                 ::tenure::mutant::copyOf(__VA_ARGS__))))
