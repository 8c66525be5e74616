// Any text is either refused with a `InvalidStep`, or read as a scenario that writes and reads
// back.
#include "tenure/scenarios/scenario.h"

#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  using namespace tenure::scenario;
  Scenario scenario;
  try {
    scenario = read({data, size}, "input");
  } catch (const tenure::model::InvalidStep &) {
    return 0;
  }
  scenario.resolve().addTeardown();
  const std::string text = write(scenario);
  if (write(read(text, "written")) != text)
    std::abort();
  return 0;
}
