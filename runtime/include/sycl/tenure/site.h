// How host code names its own library's kernels.
#pragma once

#include "sycl/tenure/base.h"

/// `tenure-c++` defines it when it links.
extern "C" TENURE_PER_LIBRARY __attribute__((weak)) const unsigned char tenureFatBinary[];
/// The ends of the notes in which `tenure-c++` says what kernels need. Null if none needs anything.
extern "C" TENURE_PER_LIBRARY __attribute__((weak))
const char tenureNeedsBegin[] asm("__start_tenure_needs"),
    tenureNeedsEnd[] asm("__stop_tenure_needs");

namespace sycl::detail {

struct Library;

/// A kernel, as one library launches it. It has no constructor and no destructor, so it can be used
/// from any other static's.
struct Site {
  const char *name;
  std::uint64_t unit;
  Library *library;
  /// The runtime's, from the first use until the library unloads.
  void *resolved;
  Site *next;
};

struct Library {
  const void *fatBinary;
  Site *resolved;
};

TENURE_PER_LIBRARY inline Library thisLibrary{tenureFatBinary, nullptr};

TENURE_API void releaseSites(Library &library) noexcept;
/// Each source of a library calls these, and the first call counts.
TENURE_API void addNeeds(const Library &library, const char *begin, const char *end) noexcept;
TENURE_API void removeNeeds(const Library &library) noexcept;

#if defined(SYCL_LANGUAGE_VERSION) && !defined(__SYCL_DEVICE_ONLY__)
// At this priority they run before the library's static constructors, and after its destructors.
[[gnu::constructor(101)]] static void addThisLibrary() {
  if (tenureNeedsBegin != nullptr)
    addNeeds(thisLibrary, tenureNeedsBegin, tenureNeedsEnd);
}
[[gnu::destructor(101)]] static void releaseThisLibrary() {
  releaseSites(thisLibrary);
  if (tenureNeedsBegin != nullptr)
    removeNeeds(thisLibrary);
}

// Clang would say that it ignores the kernel attributes. `tenure-c++` warns of the others.
#pragma clang diagnostic ignored "-Wunknown-attributes"

// Tells `tenure-c++` that this source needs a device pass.
asm(".pushsection .tenure.sycl,\"e\"\n.popsection");
#endif

#ifdef __SYCL_DEVICE_ONLY__
/// Tells `tenure-c++` which source an object's device code is of.
extern "C" [[clang::sycl_external]] __attribute__((weak)) std::uint64_t tenureUnit() {
  return TENURE_UNIT;
}
#endif

/// With a `Body` that is private to a source file, the site is too.
template <class Name, class Body = void> TENURE_PER_LIBRARY Site &siteOf() noexcept {
#ifdef SYCL_LANGUAGE_VERSION
  static Site site{__builtin_sycl_unique_stable_name(Name), TENURE_UNIT, &thisLibrary, nullptr,
                   nullptr};
  return site;
#else
  static_assert(never<Name>, "a source that has kernels must be compiled by tenure-c++");
#endif
}

/// A function object that is launched with no name is known by its type. That cannot be the
/// kernel's symbol, because one function object may be launched in several ways.
template <class Function> TENURE_PER_LIBRARY inline Site *siteOfFunction = nullptr;
template <class Function, class Body>
TENURE_PER_LIBRARY inline const bool isKnownByType =
    (siteOfFunction<Function> = &siteOf<Body, Body>()) != nullptr;

template <class Name> TENURE_PER_LIBRARY Site &siteNamed() {
  return siteOfFunction<Name> != nullptr ? *siteOfFunction<Name> : siteOf<Name>();
}

} // namespace sycl::detail
