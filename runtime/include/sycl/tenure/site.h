// How host code names its own library's kernels.
#pragma once

#include "sycl/tenure/base.h"

/// `tenure-c++` defines it when it links.
extern "C" TENURE_PER_LIBRARY __attribute__((weak)) const unsigned char tenureFatBinary[];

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

#if defined(SYCL_LANGUAGE_VERSION) && !defined(__SYCL_DEVICE_ONLY__)
/// At this priority it runs after the library's static destructors.
[[gnu::destructor(101)]] static void releaseThisLibrary() { releaseSites(thisLibrary); }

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
template <class Name, class Body = void> TENURE_PER_LIBRARY Site &siteOf() {
#ifdef SYCL_LANGUAGE_VERSION
  static Site site{__builtin_sycl_unique_stable_name(Name), TENURE_UNIT, &thisLibrary, nullptr,
                   nullptr};
  return site;
#else
  static_assert(never<Name>, "a source that has kernels must be compiled by tenure-c++");
#endif
}

} // namespace sycl::detail
