#include "tenure/snapshot.h"

#include "base/text.h"

#include <algorithm>

namespace tenure {

std::vector<std::string> describeSharedNames(const Snapshot &snapshot) {
  std::vector<std::string> lines;
  for (const Snapshot::Symbol &symbol : snapshot.symbols) {
    if (symbol.kind != Snapshot::Symbol::Kind::Kernel)
      continue;
    std::string line = concat("kernel ", symbol.name, " is defined by ");
    std::size_t owners = 0;
    LibraryId last = LibraryId::Any;
    for (const Snapshot::Definition &definition :
         std::span(snapshot.definitions).subspan(symbol.firstDefinition, symbol.definitionCount)) {
      const LibraryId id =
          std::ranges::lower_bound(snapshot.images, definition.image, {}, &Snapshot::Image::id)
              ->library;
      if (id == last)
        continue;
      last = id;
      line += owners++ == 0 ? "" : " and ";
      line += std::ranges::lower_bound(snapshot.libraries, id, {}, &Snapshot::Library::id)->name;
    }
    if (owners > 1)
      lines.push_back(std::move(line));
  }
  std::ranges::sort(lines);
  return lines;
}

} // namespace tenure
