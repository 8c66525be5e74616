// The host and the device know a `device_global` by the place of its definition, which its first
// bytes hold (tenure/device_code.h). So no two may be defined at one place.
#pragma once

#include <llvm/IR/Module.h>

namespace tenure::compiler {

/// When a source is compiled: throws a `SourceError` if one of its globals differs between the
/// passes, and lists those of both in `device`, for the link.
void recordGlobals(const llvm::Module &host, llvm::Module &device);

/// At the link: gives each global the symbol that the runtime asks for. Throws a `SourceError` if
/// the host's copies to one global would reach another.
void nameGlobals(llvm::Module &module);

/// Whether `nameGlobals` has named it.
inline bool isGlobal(const llvm::GlobalValue *value) {
  return value->getName().starts_with("tenure_global_");
}

} // namespace tenure::compiler
