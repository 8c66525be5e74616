/* A version 1 subject. It builds a program for each launch, and with LEAK set never destroys it. */
#include <stdbool.h>

#include <offload/OffloadAPI.h>
#include <stdlib.h>
#include <string.h>
#include <tenure/subject.h>

/* Subjects that are already compiled have these numbers in them. */
#define AT(type, field, offset) _Static_assert(offsetof(struct type, field) == offset, #field)
AT(TenureImage, code, 0);
AT(TenureImage, size, 8);
AT(TenureImage, kernels, 16);
AT(TenureImage, kernelCount, 24);
_Static_assert(sizeof(struct TenureImage) == 32, "a library has an array of them");
AT(TenureLibrary, id, 0);
AT(TenureLibrary, images, 8);
AT(TenureLibrary, imageCount, 16);
AT(TenureLibrary, binary, 24);
AT(TenureLibrary, binarySize, 32);
AT(TenureLaunch, kernel, 0);
AT(TenureLaunch, library, 8);
AT(TenureLaunch, arguments, 16);
AT(TenureLaunch, argumentsSize, 24);
AT(TenureCacheEntry, context, 0);
AT(TenureCacheEntry, library, 8);
AT(TenureCacheEntry, program, 16);
AT(TenureSubject, version, 0);
AT(TenureSubject, claims, 4);
AT(TenureSubject, load, 8);
AT(TenureSubject, unload, 16);
AT(TenureSubject, makeContext, 24);
AT(TenureSubject, dropContext, 32);
AT(TenureSubject, launch, 40);
AT(TenureSubject, wait, 48);
AT(TenureSubject, snapshot, 56);
AT(TenureSubject, reset, 64);
_Static_assert(TENURE_SHARED_NAMES == 1 && TENURE_BUILDS_ONCE == 2 && TENURE_WARM_LAUNCHES == 4 &&
                   TENURE_RELEASES_AT_ONCE == 8 && TENURE_UNLOAD_NEVER_WAITS == 16 &&
                   TENURE_NO_LOCK_ACROSS_CALLS == 32,
               "the claims");

enum { most = 256 };
static struct TenureLibrary libraries[most];
static size_t libraryCount;

struct Context {
  size_t skip;
  ol_device_handle_t device;
  ol_queue_handle_t queue;
};

static const char *load(const struct TenureLibrary *library) {
  if (libraryCount == most)
    return "too many libraries";
  libraries[libraryCount++] = *library;
  return NULL;
}

static void unload(const struct TenureLibrary *library) {
  for (size_t i = 0; i < libraryCount; ++i)
    if (libraries[i].id == library->id)
      libraries[i] = libraries[--libraryCount];
}

static bool pick(ol_device_handle_t device, void *data) {
  struct Context *context = data;
  context->device = device;
  return context->skip-- != 0;
}

static const char *makeContext(size_t device, void **made) {
  struct Context *context = calloc(1, sizeof *context);
  context->skip = device;
  olInit();
  olIterateDevices(pick, context);
  olCreateQueue(context->device, &context->queue);
  *made = context;
  return NULL;
}

static void dropContext(void *context) {
  olDestroyQueue(((struct Context *)context)->queue);
  free(context);
  olShutDown();
}

static const char *run(struct Context *context, const struct TenureImage *image,
                       const struct TenureLaunch *what) {
  const ol_kernel_launch_size_args_t one = {1, {1, 1, 1}, {1, 1, 1}, 0};
  ol_program_handle_t program;
  ol_symbol_handle_t kernel;
  olCreateProgram(context->device, image->code, image->size, &program);
  olGetSymbol(program, what->kernel, OL_SYMBOL_KIND_KERNEL, &kernel);
  olLaunchKernel(context->queue, context->device, kernel, what->arguments, what->argumentsSize, &one);
  olSyncQueue(context->queue);
  if (!getenv("LEAK"))
    olDestroyProgram(program);
  return NULL;
}

static const char *launch(void *context, const struct TenureLaunch *what) {
  for (const struct TenureLibrary *library = libraries; library != libraries + libraryCount; ++library)
    for (size_t i = 0; i < library->imageCount; ++i)
      for (size_t k = 0; k < library->images[i].kernelCount; ++k)
        if ((what->library == 0 || what->library == library->id) &&
            strcmp(library->images[i].kernels[k], what->kernel) == 0)
          return run(context, &library->images[i], what);
  return "no such kernel";
}

static const char *wait(void *context) { return NULL; }

static void reset(void) {}

const struct TenureSubject tenureSubject = {
    1, 0, load, unload, makeContext, dropContext, launch, wait, NULL, reset};
