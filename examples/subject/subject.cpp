// Presents the tiny runtime to tenure.
#include "tiny_runtime.h"

#include <tenure/subject.h>

namespace {

tiny::Runtime runtime;

tiny::Context &as(void *context) { return *static_cast<tiny::Context *>(context); }

template <class Body> const char *failureOf(const Body &body) {
  thread_local std::string message;
  try {
    body();
    return nullptr;
  } catch (const std::exception &error) {
    return (message = error.what()).c_str();
  }
}

const char *load(const TenureLibrary *library) {
  std::vector<tiny::Image> images;
  for (std::size_t i = 0; i < library->imageCount; ++i) {
    const TenureImage &image = library->images[i];
    images.push_back({library->id,
                      {static_cast<const char *>(image.code), image.size},
                      {image.kernels, image.kernels + image.kernelCount}});
  }
  runtime.add(std::move(images));
  return nullptr;
}

const char *launch(void *context, const TenureLaunch *what) {
  return failureOf([&] {
    runtime.launch(as(context), what->kernel, what->library, what->arguments, what->argumentsSize);
  });
}

void snapshot(void (*list)(void *, const TenureCacheEntry *), void *to) {
  for (const auto &context : runtime.contexts())
    for (const auto &[image, program] : context->programs) {
      const TenureCacheEntry entry{context.get(), image->library, program.handle};
      list(to, &entry);
    }
}

void reset() {
  std::destroy_at(&runtime);
  std::construct_at(&runtime);
}

} // namespace

constexpr TenureSubject tenureSubject{
    .version = TENURE_SUBJECT_VERSION,
    .claims =
        TENURE_SHARED_NAMES | TENURE_BUILDS_ONCE | TENURE_WARM_LAUNCHES | TENURE_RELEASES_AT_ONCE,
    .load = load,
    .unload = [](const TenureLibrary *library) { runtime.remove(library->id); },
    .makeContext =
        [](std::size_t device, void **context) {
          return failureOf([&] { *context = &runtime.open(device); });
        },
    .dropContext = [](void *context) { runtime.close(as(context)); },
    .launch = launch,
    .wait = [](void *context) { return failureOf([&] { tiny::Runtime::wait(as(context)); }); },
    .snapshot = snapshot,
    .reset = reset,
};
