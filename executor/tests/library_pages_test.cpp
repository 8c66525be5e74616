#include "library_pages.h"

#include <gtest/gtest.h>

namespace tenure::executor {
namespace {

void readAfterUnload(bool reloaded) {
  LibraryPages pages([](const model::Violation &violation) {
    std::cerr << id(violation.rule) << ": " << violation.message;
    _exit(1);
  });
  const LibraryPages::Range range = pages.map(100, false);
  pages.unmap(range, "A");
  pages.map(100, reloaded);
  _exit(*static_cast<volatile char *>(range.start));
}

TEST(LibraryPages, CatchAReadUnlessAnotherLibraryStandsThereNow) {
  EXPECT_EXIT(readAfterUnload(false), testing::ExitedWithCode(1),
              "read-after-unload: the memory of library A");
  EXPECT_EXIT(readAfterUnload(true), testing::ExitedWithCode(0), "");
}

} // namespace
} // namespace tenure::executor
