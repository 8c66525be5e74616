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
/* `freeMemory` gives the memory back to liboffload before it returns, and keeps no pool. */
#define TENURE_FREES_AT_ONCE 0x40u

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

#define TENURE_HOST_MEMORY 0u
#define TENURE_DEVICE_MEMORY 1u
#define TENURE_SHARED_MEMORY 2u

/* Version 2 adds parts. Each is optional, and comes with all of its functions or none.
 *
 * A library's `binary` is then one that libsycl reads since LLVM 23: one container of version 2,
 * whose images are called SPIR-V for spirv64-unknown-unknown. */
struct TenureSubject2 {
  /* Its version is 2. */
  struct TenureSubject base;

  /* The devices that it can use: bit N for device N, or 0 for all. Device 3 is Level Zero's. */
  uint32_t devices;

  /* In place of `makeContext`. It fails if the devices are of different platforms. Needs queues. */
  const char *(*makeContextOn)(const size_t *devices, size_t count, void **context);

  /* Queues, which run their work in order. `launch` and `wait` then get a queue, and not a context.
   * A queue is dropped before its context, and perhaps with work in flight. */
  const char *(*makeQueue)(void *context, size_t device, void **queue);
  void (*dropQueue)(void *queue);

  /* Events, for the work that a queue has so far. One is dropped before its queue. Needs queues. */
  const char *(*makeEvent)(void *queue, void **event);
  void (*dropEvent)(void *event);
  const char *(*waitForEvent)(void *event);
  /* Holds back the later work of a queue of the event's context until the event is over. */
  const char *(*awaitEvent)(void *queue, void *event);

  /* Memory of one of the kinds above. What is not freed goes with its context. Needs queues. */
  const char *(*allocate)(void *context, size_t device, uint32_t kind, size_t size, void **memory);
  void (*freeMemory)(void *context, void *memory);
  /* These two queue work. The pattern lasts only for the call. A copy may be to the host's own
   * memory. */
  const char *(*fill)(void *queue, void *to, const void *pattern, size_t patternSize, size_t size);
  const char *(*copy)(void *queue, void *to, const void *from, size_t size);

  /* What the runtime does at process exit, while no other call runs: it waits for all work,
   * releases all that it has of liboffload's, and shuts that down. As from the destructors of a
   * user's statics, libraries may still come and go, and objects be dropped. It is called once,
   * before `reset`. */
  void (*exit)(void);
};

/* Define one of these. */
__attribute__((visibility("default"))) extern const struct TenureSubject tenureSubject;
__attribute__((visibility("default"))) extern const struct TenureSubject2 tenureSubject2;

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
