#pragma once

#include "tenure/snapshot.h"

namespace tenure {

namespace core {
class KernelRecord;
struct BuiltKernel;
} // namespace core

/// A kernel's name. It is valid while any registered image has the name; after that it can still
/// be read, but launches nothing, even if the name is registered again.
class TENURE_API KernelId {
public:
  const std::string &name() const;

  friend bool operator==(const KernelId &, const KernelId &) = default;

private:
  friend struct Access;
  explicit KernelId(std::shared_ptr<core::KernelRecord> state) : state_(std::move(state)) {}
  std::shared_ptr<core::KernelRecord> state_;
};

/// Which definition of a kernel is meant. A library keeps one in a static for each place that
/// launches; it is safe to use after the library is unregistered, and then launches nothing.
struct CallSite {
  KernelId kernel;
  /// The library whose own definition runs. `Any` means the oldest that suits the device.
  LibraryId library = LibraryId::Any;
  /// For diagnostics, such as `solver.cpp:12`.
  std::string_view location{};
};

/// A kernel ready to launch in one context on one device. Holding it keeps its program loaded,
/// whatever becomes of its library.
class TENURE_API Kernel {
public:
  KernelId id() const;
  ProgramHandle nativeProgram() const;
  SymbolHandle nativeSymbol() const;
  /// How many work-items a group may have. A kernel with many registers allows fewer than its
  /// device.
  std::size_t largestGroup() const;

private:
  friend struct Access;
  explicit Kernel(std::shared_ptr<const core::BuiltKernel> state) : state_(std::move(state)) {}
  std::shared_ptr<const core::BuiltKernel> state_;
};

/// A device global: the definition in `library`, or the oldest that suits the device.
struct Global {
  std::string_view name;
  LibraryId library = LibraryId::Any;
};

} // namespace tenure
