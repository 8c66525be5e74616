#pragma once

#include "command_line.h"

namespace tenure::compiler {

/// The bytes of a section of an ELF file. Nothing if there is no such file or section.
std::optional<std::string> sectionOf(const std::string &path, std::string_view name);

/// The symbols that a shared library offers as one copy among several.
Words weakExportsOf(const std::string &path);

} // namespace tenure::compiler
