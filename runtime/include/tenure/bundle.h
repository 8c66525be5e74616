#pragma once

#include "tenure/kernel.h"

namespace tenure {

namespace core {
struct ObjectCode;
struct LoadedCode;
} // namespace core

/// Kernels built for one device of one context. It holds the context and its program.
class TENURE_API ExecutableBundle {
public:
  std::vector<KernelId> kernelIds() const;
  Kernel kernel(std::string_view name) const;

private:
  friend struct Access;
  explicit ExecutableBundle(std::shared_ptr<const core::LoadedCode> state)
      : state_(std::move(state)) {}
  std::shared_ptr<const core::LoadedCode> state_;
};

/// Device code, not yet built, for one device of one context. It holds the context, and its own
/// copy of the code and of what the code imports.
class TENURE_API ObjectBundle {
public:
  std::vector<KernelId> kernelIds() const;
  /// Whether it is an object file, as `link` needs.
  bool linkable() const;

  /// While the code is registered, this shares the program, and so the device globals, that
  /// launches use. Otherwise it builds a program of its own.
  ExecutableBundle build() const;

  /// One new program from bundles of one context, device and target. Its kernels have ids of their
  /// own. Where a name is defined twice, the earlier bundle's is used.
  static ExecutableBundle link(std::span<const ObjectBundle> bundles);

private:
  friend struct Access;
  explicit ObjectBundle(std::shared_ptr<const core::ObjectCode> state) : state_(std::move(state)) {}
  std::shared_ptr<const core::ObjectCode> state_;
};

} // namespace tenure
