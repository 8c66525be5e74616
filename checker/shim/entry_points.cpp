// liboffload's exports, compiled once for each version.
#include "process_state.h"

namespace tenure::checker {

constexpr Api api = liboffload::versionNumbered(TENURE_MAJOR)->api;

namespace {

/// A function, and its entry in the library behind the checker.
struct Route {
  explicit Route(const char *name) noexcept
      : function(*findFunction(name)), entry(processState().entry(name)) {}

  const Function &function;
  Entry entry;
};

} // namespace

// The routes are made when this library is loaded. So the library behind it is loaded when the
// program would have loaded it, and its statics are destroyed in the same order too.
#define TENURE_FUNCTION(Name, ...)                                                                 \
  static const Route Name##Route(#Name);                                                           \
  TENURE_OL_EXPORT(Name, (Address a, Address b, Address c, Address d, Address e, Address f,        \
                          Address g, Address h)) {                                                 \
    return intercept(Name##Route.function, Name##Route.entry, {a, b, c, d, e, f, g, h},            \
                     {__builtin_frame_address(0), __builtin_return_address(0)});                   \
  }
#if TENURE_MAJOR >= 23
#define TENURE_23_FUNCTION TENURE_FUNCTION
#else
#define TENURE_23_FUNCTION(...)
#endif
#if TENURE_MAJOR >= 24
#define TENURE_TRUNK_FUNCTION TENURE_FUNCTION
#else
#define TENURE_TRUNK_FUNCTION(...)
#endif
#define TENURE_PSEUDO_FUNCTION(...)
#include "functions.def"

/// For the auditor, which leads here the functions that only the library behind has.
extern "C" TENURE_API ol_result_t tenurePassOn(const char *name, Entry entry, const Words *words) {
  return passOn(name, entry, *words);
}

} // namespace tenure::checker
