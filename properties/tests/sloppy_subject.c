// A subject in C that is safe, but keeps none of the optional promises. The variable CLAIMS says
// which it makes all the same, and FLAW what else is wrong with it. It has no reset, and checks
// that it gets a new process for each case.
#define tenureSubject declaredConstant
#include <tenure/subject.h>
#undef tenureSubject

#include <stdbool.h> // liboffload's header uses it, but does not include it.

#include <offload/OffloadAPI.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { Most = 1024 };

struct Context {
  ol_device_handle_t device;
  ol_queue_handle_t queue;
  struct {
    uint64_t library;
    size_t image;
    ol_program_handle_t handle;
  } programs[Most];
  size_t built;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static const struct TenureLibrary *libraries[Most];
static struct Context *contexts[Most];
static size_t loads, made;
static int started;
static const char *flaw = "";

static int has(const char *name) { return strcmp(flaw, name) == 0; }
static const char *failureOf(ol_result_t result) { return result ? result->Details : NULL; }

static const char *unlocking(const char *result) {
  pthread_mutex_unlock(&mutex);
  return result;
}

static const char *load(const struct TenureLibrary *library) {
  pthread_mutex_lock(&mutex);
  if (libraries[library->id] != NULL || (library->id == 1 && loads != 0))
    abort();
  libraries[library->id] = library;
  loads = library->id;
  return unlocking(NULL);
}

static void unload(const struct TenureLibrary *library) {
  pthread_mutex_lock(&mutex);
  libraries[library->id] = NULL;
  for (size_t i = 0; i < made; ++i)
    if (contexts[i] != NULL)
      olSyncQueue(contexts[i]->queue);
  unlocking(NULL);
}

struct Wanted {
  size_t left;
  ol_device_handle_t device;
};

static bool pick(ol_device_handle_t device, void *data) {
  struct Wanted *wanted = data;
  wanted->device = device;
  return wanted->left-- != 0;
}

static const char *makeContext(size_t device, void **context) {
  pthread_mutex_lock(&mutex);
  const char *failure = started ? NULL : failureOf(olInit());
  if (failure != NULL)
    return unlocking(failure);
  started = 1;
  struct Wanted wanted = {device, NULL};
  ol_queue_handle_t queue = NULL;
  olIterateDevices(pick, &wanted);
  if ((failure = failureOf(olCreateQueue(wanted.device, &queue))) != NULL)
    return unlocking(failure);
  struct Context *own = *context = contexts[made++] = calloc(1, sizeof *own);
  own->device = wanted.device;
  own->queue = queue;
  return unlocking(NULL);
}

/// Whether an event says that the queue's work is over. With `later`, more work follows the event.
static bool isOver(ol_queue_handle_t queue, bool later) {
  ol_event_handle_t events[2] = {NULL, NULL};
  bool over = false;
  olCreateEvent(queue, &events[0]);
  if (later)
    olCreateEvent(queue, &events[1]);
  olGetEventInfo(events[0], OL_EVENT_INFO_IS_COMPLETE, sizeof over, &over);
  olDestroyEvent(events[0]);
  if (later)
    olDestroyEvent(events[1]);
  return over;
}

static void dropContext(void *context) {
  struct Context *own = context;
  pthread_mutex_lock(&mutex);
  if (!has("polls") || !isOver(own->queue, made % 2 == 0))
    olSyncQueue(own->queue);
  for (size_t i = has("leaks") ? 1 : 0; i < own->built; ++i)
    olDestroyProgram(own->programs[i].handle);
  olDestroyQueue(own->queue);
  if (has("destroys-twice"))
    olDestroyQueue(own->queue);
  for (size_t i = 0; i < made; ++i)
    contexts[i] = contexts[i] == own ? NULL : contexts[i];
  free(own);
  unlocking(NULL);
}

static const char *run(struct Context *own, const struct TenureLibrary *library, size_t image,
                       const struct TenureLaunch *what) {
  size_t at = has("rebuilds") ? own->built : 0;
  while (at < own->built &&
         (own->programs[at].library != library->id || own->programs[at].image != image))
    ++at;
  ol_result_t result = OL_SUCCESS;
  if (at == own->built) {
    own->programs[at].library = library->id;
    own->programs[at].image = image;
    result = olCreateProgram(own->device, library->images[image].code, library->images[image].size,
                             &own->programs[at].handle);
    own->built += result == OL_SUCCESS;
  }
  ol_symbol_handle_t kernel = NULL;
  if (result == OL_SUCCESS)
    result = olGetSymbol(own->programs[at].handle, what->kernel, OL_SYMBOL_KIND_KERNEL, &kernel);
  const ol_kernel_launch_size_args_t one = {1, {1, 1, 1}, {1, 1, 1}, 0};
  if (result == OL_SUCCESS)
    result =
        olLaunchKernel(own->queue, own->device, kernel, what->arguments, what->argumentsSize, &one);
  return failureOf(result);
}

/// It takes the newest library's kernel, whoever asks.
static const char *launch(void *context, const struct TenureLaunch *what) {
  if (has("crashes"))
    abort();
  pthread_mutex_lock(&mutex);
  for (size_t id = loads; id != 0; --id)
    for (size_t image = 0; libraries[id] != NULL && image < libraries[id]->imageCount; ++image)
      for (size_t i = 0; i < libraries[id]->images[image].kernelCount; ++i)
        if (strcmp(libraries[id]->images[image].kernels[i], what->kernel) == 0)
          return unlocking(run(context, libraries[id], image, what));
  return unlocking("no such kernel");
}

static const char *await(void *context) {
  if (has("shuts-down"))
    olShutDown();
  return has("never-waits") ? NULL : failureOf(olSyncQueue(((struct Context *)context)->queue));
}

static void reset(void) {
  if (started)
    olShutDown();
  started = 0;
  loads = made = 0;
}

__attribute__((visibility("default"))) struct TenureSubject tenureSubject = {
    TENURE_SUBJECT_VERSION, 0, load, unload, makeContext, dropContext, launch, await, NULL, NULL};

__attribute__((constructor)) static void configure(void) {
  flaw = getenv("FLAW") != NULL ? getenv("FLAW") : "";
  tenureSubject.claims = getenv("CLAIMS") != NULL ? (uint32_t)atoi(getenv("CLAIMS")) : 0;
  tenureSubject.version += has("version") ? 1 : 0;
  tenureSubject.wait = has("no-wait") ? NULL : await;
  tenureSubject.reset = getenv("RESETS") != NULL ? reset : NULL;
}
