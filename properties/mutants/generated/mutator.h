#pragma once

#include "mutated_file.h"

#include <filesystem>
#include <map>

namespace clang {
class ASTContext;
} // namespace clang

namespace tenure::mutant {

/// By canonical path.
using MutatedFiles = std::map<std::filesystem::path, MutatedFile>;

/// Applies each rule (docs/search.md) wherever it can, in the functions that `files` define.
void addMutants(clang::ASTContext &unit, MutatedFiles &files);

} // namespace tenure::mutant
