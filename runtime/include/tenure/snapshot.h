#pragma once

#include "tenure/fat_binary.h"
#include "tenure/offload.h"

namespace tenure {

/// Identities. A runtime never gives one out twice, so nothing is inherited through an address.
enum class LibraryId : std::uint64_t { Any };
enum class ImageId : std::uint64_t {};
enum class ContextId : std::uint64_t {};
enum class ProgramId : std::uint64_t {};

struct CacheCounters {
  std::uint64_t builds = 0;    ///< Programs made for the cache.
  std::uint64_t failures = 0;  ///< Such builds that failed.
  std::uint64_t reuses = 0;    ///< First launches of a kernel that found their program cached.
  std::uint64_t evictions = 0; ///< Programs given up for the limit or for resources.
};

/// A copy of what a runtime had registered and cached at one moment. Libraries, images and contexts
/// are sorted by id, and programs by context and device.
struct Snapshot {
  struct Library {
    LibraryId id;
    std::string name;
  };
  struct Image {
    ImageId id;
    LibraryId library; ///< For a device library, the one that first brought it.
    Target target;
    std::string deviceLibrary;
  };
  struct Symbol {
    enum class Kind : std::uint8_t { Kernel, Export, Global };
    Kind kind;
    std::string name;
    /// The range of `definitions` that are this symbol's, oldest first.
    std::size_t firstDefinition, definitionCount;
  };
  struct Definition {
    ImageId image;
    KernelTraits traits;
    std::string callSite; ///< Of the first submission from its own library.
  };
  struct Program {
    enum class State : std::uint8_t { Building, Ready, Failed };
    State state;
    ContextId context;
    std::size_t device;
    ImageId image;
    std::vector<ImageId> linkedWith;
    ProgramId id;
    ProgramHandle handle;
    bool holdsGlobals;
  };
  /// An entry of a kernel's own cache.
  struct WarmKernel {
    std::size_t symbol; ///< An index into `symbols`.
    ContextId context;
    std::size_t device;
    ProgramId program;
  };

  std::vector<Library> libraries;
  std::vector<Image> images;
  std::vector<Symbol> symbols;
  std::vector<Definition> definitions;
  std::vector<ContextId> contexts;
  std::vector<Program> programs;
  std::vector<WarmKernel> warmKernels;
  CacheCounters counters;
};

/// A line for each kernel name that several libraries define, naming them, oldest first.
TENURE_API std::vector<std::string> describeSharedNames(const Snapshot &snapshot);

} // namespace tenure
