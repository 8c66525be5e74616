#pragma once

#include "image_builder.h"
#include "library_pages.h"
#include "tenure/executor/subject.h"
#include "tenure/mock/chooser.h"

namespace tenure::executor {

/// Does the dynamic loader's part for one case: maps a library and runs its constructor, or runs
/// its destructor and unmaps it. The caller holds the modelled loader lock.
class Libraries {
public:
  virtual ~Libraries() = default;

  /// Returns the address that the library has registered, or tried to.
  virtual const void *open(model::Index library) = 0;
  virtual void close(model::Index library) = 0;

  struct Parts {
    const model::Script &script;
    ImageBuilder &builder;
    LibraryPages &pages;
    mock::Chooser &chooser;
    Subject &subject;
  };
  /// Fat binaries in pages of their own.
  static std::unique_ptr<Libraries> light(Parts parts);
  /// Shared libraries, opened with `dlopen`.
  static std::unique_ptr<Libraries> real(Parts parts);
};

} // namespace tenure::executor
