// Building programs: shared ones through the cache, and private ones for a bundle.
#pragma once

#include "core/context_state.h"
#include "core/selection.h"

namespace tenure::core {

/// Called with the runtime's lock held, which it may release for a while. Names what to build.
using Choose = llvm::function_ref<std::optional<LinkPlan>(RuntimeState::Lock &)>;

/// The one program for the image that `choose` names, built if nobody has; null if it names none.
std::shared_ptr<Program> sharedProgram(ContextState &context, std::size_t device, Choose choose);

/// A program with no code loaded yet, which no cache knows.
std::shared_ptr<Program> newProgram(ContextState &context, std::size_t device,
                                    std::shared_ptr<const Image> image);

/// Loads `code` into `program`: one image, or objects to `link`. After a failure that may be
/// transient, it evicts idle programs and tries once more.
void build(ContextState &context, Program &program, const std::vector<std::string> &code,
           bool link);

} // namespace tenure::core
