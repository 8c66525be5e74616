#pragma once

#include "core/image.h"
#include "core/native_context.h"

namespace tenure::core {

class Program;

/// A kernel ready to launch. It is stored in its program, and a `shared_ptr` to it aliases that of
/// the program, so holding one keeps both alive.
struct BuiltKernel {
  const Program &program;
  const Image::Kernel &definition;
  SymbolHandle symbol; ///< Owned by `program`.
};

/// One image, loaded on one device of one context.
class Program : public std::enable_shared_from_this<Program> {
public:
  Program(ProgramId id, std::shared_ptr<NativeContext> context, std::size_t device,
          std::shared_ptr<const Image> image)
      : id(id), device(device), image(std::move(image)), handle(std::move(context)) {}

  /// Kernel `index` of the image. The driver is asked for its symbol once, unless it is `known`.
  std::shared_ptr<const BuiltKernel> kernel(std::size_t index, SymbolHandle known = {});
  std::span<std::byte> global(const std::string &name) const;

  const ProgramId id;
  const std::size_t device;
  const std::shared_ptr<const Image> image;
  InContext<ProgramHandle> handle;
  /// When it was last used, for LRU eviction. Any order of racing writes will do.
  mutable std::atomic<std::uint64_t> lastUse = 0;
  /// Set as it leaves the cache, to which it never returns.
  std::atomic<bool> uncached = false;

private:
  std::mutex mutex_;
  std::map<std::size_t, BuiltKernel> kernels_;
};

} // namespace tenure::core
