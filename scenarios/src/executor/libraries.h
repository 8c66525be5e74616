#pragma once

#include "executor/library_pages.h"
#include "executor/workshop.h"
#include "tenure/mock/chooser.h"
#include "tenure/scenarios/subject.h"

namespace tenure::scenario {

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
    Workshop &workshop;
    LibraryPages &pages;
    mock::Chooser &chooser;
    Subject &subject;
  };
  /// Fat binaries in pages of their own.
  static std::unique_ptr<Libraries> light(Parts parts);
  /// Shared libraries, opened with `dlopen`.
  static std::unique_ptr<Libraries> real(Parts parts);
};

} // namespace tenure::scenario
