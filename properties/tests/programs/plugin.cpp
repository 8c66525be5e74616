// A library that registers with its host as it loads, as one with device code does.
#include <string>

extern "C" [[gnu::weak]] void registerPlugin(int change);

namespace {

struct Registration {
  Registration() noexcept { tell(1); }
  ~Registration() { tell(-1); }

  static void tell(int change) {
    if (registerPlugin != nullptr)
      registerPlugin(change);
  }
} const registration;

} // namespace

extern "C" [[gnu::visibility("default")]] std::size_t work(void (*whenDone)()) {
  const std::string result(100, 'x');
  whenDone();
  return result.size();
}
