// Any bytes are either refused with an `Error`, or read into images that lie wholly in memory.
#include "tenure/error.h"
#include "tenure/fat_binary.h"

#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  tenure::FileContents contents;
  try {
    contents = tenure::readFile({data, size});
  } catch (const tenure::Error &) {
    return 0;
  }
  for (const tenure::FatBinary &binary : contents.binaries) {
    // Writing reads every byte of every image.
    const std::string written = tenure::writeContainer(binary);
    if (written.empty() != binary.images.empty())
      std::abort();
  }
  return 0;
}
