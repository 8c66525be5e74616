#pragma once

#include <string>

namespace tenure::report {

/// `text` as character data of XML or HTML. What those cannot hold is replaced: control characters,
/// U+FFFE, U+FFFF, and bytes that are not UTF-8.
std::string escaped(std::string_view text);

} // namespace tenure::report
