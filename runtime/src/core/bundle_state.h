#pragma once

#include "core/context_state.h"
#include "core/selection.h"

namespace tenure::core {

struct ObjectCode {
  std::shared_ptr<ContextState> context;
  std::size_t device;
  /// As it stood when the bundle was made.
  LinkPlan plan;
  /// A copy for each of the plan's inputs.
  std::vector<std::string> code;
  /// Whether the first input is an object file, and so must or can be linked.
  bool linkable;
};

struct LoadedCode {
  std::shared_ptr<ContextState> context;
  std::shared_ptr<Program> program;
};

/// An image made at run time. No registry knows it, and it owns its kernels' records.
inline std::shared_ptr<Image> unregisteredImage(std::string origin, Target target,
                                                std::span<const KernelInfo> kernels) {
  auto image = std::make_shared<Image>();
  image->origin = std::move(origin);
  image->target = std::move(target);
  for (const KernelInfo &kernel : kernels)
    image->kernels.push_back({std::make_shared<KernelRecord>(kernel.name, 0), kernel.traits});
  return image;
}

} // namespace tenure::core
