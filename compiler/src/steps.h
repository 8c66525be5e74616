#pragma once

#include "workspace.h"

namespace tenure::compiler {

/// What makes clang the host compiler for SYCL.
Words hostOptions(const Workspace &workspace, const CommandLine &line);

/// Compiles `source` to `object`. Dependency files speak of `product`.
void compile(Workspace &workspace, const CommandLine &line, const CommandLine::Item &source,
             const std::string &object, const std::string &product);

/// `arguments` are the options and inputs, with objects in place of the sources.
void link(Workspace &workspace, const CommandLine &line, Words arguments);

} // namespace tenure::compiler
