#include "tiny_runtime.h"

#include <algorithm>
#include <stdexcept>

namespace tiny {
namespace {

void check(ol_result_t result) {
  if (result != OL_SUCCESS)
    throw std::runtime_error(result->Details);
}

/// Destroys the programs of `library`, or all if that is 0.
void purge(Context &context, std::uint64_t library) {
  const std::scoped_lock lock(context.mutex);
  std::erase_if(context.programs, [&](const auto &entry) {
    if (library != 0 && entry.first->library != library)
      return false;
    olSyncQueue(context.queue);
    olDestroyProgram(entry.second.handle);
    return true;
  });
}

} // namespace

void Runtime::add(std::vector<Image> library) {
  const std::scoped_lock lock(mutex_);
  for (Image &image : library)
    images_.push_back(std::make_shared<const Image>(std::move(image)));
}

void Runtime::remove(std::uint64_t library) {
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(images_, [&](const auto &image) { return image->library == library; });
  }
  for (const auto &context : contexts())
    purge(*context, library);
}

Context &Runtime::open(std::size_t device) {
  std::vector<ol_device_handle_t> devices;
  const auto collect = [](ol_device_handle_t found, void *all) {
    static_cast<decltype(devices) *>(all)->push_back(found);
    return true;
  };
  const auto context = std::make_shared<Context>();
  check(olInit());
  try {
    check(olIterateDevices(collect, &devices));
    context->device = devices.at(device);
    check(olCreateQueue(context->device, &context->queue));
  } catch (...) {
    olShutDown();
    throw;
  }
  const std::scoped_lock lock(mutex_);
  return *contexts_.emplace_back(context);
}

void Runtime::close(Context &context) {
  purge(context, 0);
  olDestroyQueue(context.queue);
  olShutDown();
  const std::scoped_lock lock(mutex_);
  std::erase_if(contexts_, [&](const auto &each) { return each.get() == &context; });
}

void Runtime::launch(Context &context, const std::string &kernel, std::uint64_t library,
                     const void *arguments, std::size_t size) {
#ifdef TINY_MENDED
  const std::scoped_lock lock(context.mutex);
  const std::shared_ptr<const Image> image = find(kernel, library);
#else
  // The race: between these two lines, `remove` can take the image and purge this context.
  const std::shared_ptr<const Image> image = find(kernel, library);
  const std::scoped_lock lock(context.mutex);
#endif
  if (!context.programs.contains(image)) {
    ol_program_handle_t built = nullptr;
    check(olCreateProgram(context.device, image->code.data(), image->code.size(), &built));
    context.programs[image].handle = built;
  }
  Program &program = context.programs[image];
  ol_symbol_handle_t &symbol = program.kernels[kernel];
  if (symbol == nullptr)
    check(olGetSymbol(program.handle, kernel.c_str(), OL_SYMBOL_KIND_KERNEL, &symbol));
  const ol_kernel_launch_size_args_t one{1, {1, 1, 1}, {1, 1, 1}, 0};
  check(olLaunchKernel(context.queue, context.device, symbol, arguments, size, &one));
}

void Runtime::wait(Context &context) { check(olSyncQueue(context.queue)); }

std::vector<std::shared_ptr<Context>> Runtime::contexts() {
  const std::scoped_lock lock(mutex_);
  return contexts_;
}

std::shared_ptr<const Image> Runtime::find(const std::string &kernel, std::uint64_t library) {
  const std::scoped_lock lock(mutex_);
  for (const auto &image : images_)
    if ((library == 0 || image->library == library) &&
        std::ranges::count(image->kernels, kernel) != 0)
      return image;
  throw std::runtime_error("no image has " + kernel);
}

} // namespace tiny
