// How programs come to be: through the cache, or for one holder.
#pragma once

#include "core/context_state.h"
#include "core/selection.h"

namespace tenure::core {

/// Called with the runtime's lock held, which it may release for a while. Names what to build.
using Choose = llvm::function_ref<std::optional<Recipe>(RuntimeState::Lock &)>;

/// The one program for the image that `choose` names, built if nobody has; null if it names none.
std::shared_ptr<Program> sharedProgram(ContextState &context, std::size_t device, Choose choose);

/// A program with no code loaded yet, which no cache knows.
std::shared_ptr<Program> newProgram(ContextState &context, std::size_t device,
                                    std::shared_ptr<const Image> image);

/// Loads `code` into `program`: one image, or objects to `link`. After a failure that may pass,
/// evicts what is idle and tries once more.
void build(ContextState &context, Program &program, const std::vector<std::string> &code,
           bool link);

} // namespace tenure::core
