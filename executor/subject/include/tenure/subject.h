/* What a runtime defines so that `tenure fuzz`, `replay` and `explore` can take it as their
 * subject. docs/subjects.md goes from here to a finding.
 *
 * The runtime reaches its devices through liboffload's C API, as it does anywhere else.
 * Any function but `snapshot` and `reset` may be called from several threads at once. One that
 * returns a string gives null for success, or else a message, which is copied at once. */
#ifndef TENURE_SUBJECT_H
#define TENURE_SUBJECT_H

/* NOLINTBEGIN(modernize-*): this is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TENURE_SUBJECT_VERSION 1

/* What a runtime promises, beyond what every one must do. */
/* Several images may have one kernel name. A library's launch runs its own kernel; one by name
 * alone, that of the oldest image that is loaded. */
#define TENURE_SHARED_NAMES 0x01u
/* The first launch that needs an image in a context builds it, and the program is then kept. */
#define TENURE_BUILDS_ONCE 0x02u
/* A repeated launch checks no image, looks up no symbol and makes no event. Needs BUILDS_ONCE. */
#define TENURE_WARM_LAUNCHES 0x04u
/* An idle program goes as soon as its library or its context does. Needs BUILDS_ONCE. */
#define TENURE_RELEASES_AT_ONCE 0x08u
/* `unload` never waits for the device. */
#define TENURE_UNLOAD_NEVER_WAITS 0x10u
/* No lock is held across a call of liboffload, so a driver may take the dynamic loader's lock. */
#define TENURE_NO_LOCK_ACROSS_CALLS 0x20u

struct TenureImage {
  /* For `olCreateProgram`. Every device takes it. */
  const void *code;
  size_t size;
  /* For `olGetSymbol`. */
  const char *const *kernels;
  size_t kernelCount;
};

/* All of it lasts until `unload` returns, and no longer. */
struct TenureLibrary {
  /* Never 0, and new for each load. */
  uint64_t id;
  const struct TenureImage *images;
  size_t imageCount;
  /* The same images as a fat binary, for a runtime that reads those itself. */
  const void *binary;
  size_t binarySize;
};

/* Of one work-item. All of it lasts until `launch` returns. */
struct TenureLaunch {
  const char *kernel;
  /* The id of the library whose code asks, which may have been unloaded; 0 for by name alone. */
  uint64_t library;
  /* One struct, which is the kernel's only argument. */
  const void *arguments;
  size_t argumentsSize;
};

struct TenureCacheEntry {
  void *context;
  uint64_t library;
  /* Its `ol_program_handle_t`. */
  void *program;
};

struct TenureSubject {
  /* TENURE_SUBJECT_VERSION */
  uint32_t version;
  /* The promises above, or'ed together. */
  uint32_t claims;

  /* These two are called as a library's constructor and destructor are: under the loader's lock. */
  const char *(*load)(const struct TenureLibrary *library);
  void (*unload)(const struct TenureLibrary *library);

  /* `device` counts from 0 in the order of `olIterateDevices`. */
  const char *(*makeContext)(size_t device, void **context);
  /* Waits for the context's work. No other call has the context meanwhile. */
  void (*dropContext)(void *context);

  /* Fails if no loaded image has the kernel. It need not wait. */
  const char *(*launch)(void *context, const struct TenureLaunch *launch);
  /* Waits for all that has been launched in the context. */
  const char *(*wait)(void *context);

  /* Optional. Calls `list` with `to` and each program that the runtime has cached. */
  void (*snapshot)(void (*list)(void *to, const struct TenureCacheEntry *entry), void *to);
  /* Optional. Called once every context is dropped and every library unloaded: releases the rest,
   * and leaves the runtime as new. Without it each case gets a process of its own. */
  void (*reset)(void);
};

/* Define this. */
__attribute__((visibility("default"))) extern const struct TenureSubject tenureSubject;

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
