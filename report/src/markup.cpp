#include "markup.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/raw_ostream.h>

namespace tenure::report {

std::string escaped(std::string_view text) {
  std::string markup;
  llvm::raw_string_ostream out(markup);
  for (llvm::StringRef rest = text; !rest.empty();) {
    const llvm::UTF8 *next = rest.bytes_begin();
    llvm::UTF32 code = 0;
    const bool decoded = llvm::convertUTF8Sequence(&next, rest.bytes_end(), &code,
                                                   llvm::strictConversion) == llvm::conversionOK;
    const auto size = static_cast<std::size_t>(decoded ? next - rest.bytes_begin() : 1);
    if (!decoded || code == 0xFFFE || code == 0xFFFF)
      out << "\uFFFD";
    else if (code < ' ' && code != '\n' && code != '\t')
      out << '?';
    else
      llvm::printHTMLEscaped(rest.take_front(size), out);
    rest = rest.drop_front(size);
  }
  return markup;
}

} // namespace tenure::report
