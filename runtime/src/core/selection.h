// Which image a device gets, and what must be linked with it.
#pragma once

#include "core/runtime_state.h"

namespace tenure::core {

/// A registered image, followed by the images that it imports from.
struct LinkPlan {
  Images inputs;
  /// The first import that no registered image exports; empty if there is none.
  std::string missing;

  /// Throws `LinkFailure` unless the inputs can be linked into one program.
  void checkLinkable() const;
};

/// A kernel or a global, from one library or from any.
struct SymbolQuery {
  const KernelRecord *kernel = nullptr;
  std::string global;
  LibraryId library = LibraryId::Any;
};

/// The best image for `device` in the oldest library that has one. The driver is asked about each
/// image once, with `lock` released; the answer holds for the registry as it is on return.
Image &select(RuntimeState &runtime, RuntimeState::Lock &lock, const SymbolQuery &wanted,
              const NativeContext &context, std::size_t device);

/// Each import comes from the importer's own library if it can, and else from the oldest image.
LinkPlan linkPlanFor(const Registry &registry, const Image &image);

/// The code of registered images. Copy it before releasing the lock: after that it may be unmapped.
std::vector<std::string> copyCode(const Images &images);

} // namespace tenure::core
