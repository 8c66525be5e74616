#include "source_lines.h"

#include "tenure/report/stack.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <fstream>

namespace tenure::report {

std::string sourceLineNamedBy(std::string_view text) {
  constexpr std::size_t longest = 200;
  const auto [name, digits] = llvm::StringRef(text).rsplit(" at ").second.rsplit(':');
  const std::filesystem::path path = name.str();
  std::uint32_t number = 0;
  std::error_code ignored;
  if (digits.getAsInteger(10, number) || isSystemSource(name) ||
      !llvm::is_contained({".c", ".cc", ".cpp", ".cxx", ".cu", ".h", ".hh", ".hpp", ".hxx", ".inc"},
                          llvm::StringRef(path.extension().native())) ||
      !std::filesystem::is_regular_file(path, ignored))
    return "";
  std::ifstream file(path);
  std::string line;
  while (number != 0 && std::getline(file, line))
    --number;
  return number != 0 ? "" : llvm::StringRef(line).trim().take_front(longest).str();
}

} // namespace tenure::report
