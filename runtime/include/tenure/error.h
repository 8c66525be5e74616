#pragma once

#include "tenure/api.h"

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tenure {

/// Why an offload call or an operation of the runtime failed. New values go at the end.
enum class Errc : std::uint8_t {
  Success,
  Unknown, ///< The driver did not classify it, as NVIDIA's plugin does not.
  InvalidArgument,
  InvalidBinary,
  InvalidDevice,
  InvalidHandle,
  InvalidSize,
  NotFound,
  OutOfResources,
  CompileFailure,
  AssembleFailure,
  LinkFailure,
  ToolNotFound,
  Unsupported,
  Uninitialized, ///< Before start-up, after shutdown, or in a forked child.
  DeviceLost,
  AssertFailed,
  Unavailable, ///< An offload library or a device is not on this machine.
};

TENURE_API std::string_view name(Errc code);

/// The one exception that tenure throws, beside `std::bad_alloc`.
class TENURE_API Error : public std::runtime_error {
public:
  Error(Errc code, const std::string &message) : std::runtime_error(message), code_(code) {}

  Errc code() const noexcept { return code_; }

private:
  Errc code_;
};

/// The outcome of an offload call. `details` lasts at least until the `Offload` shuts down.
struct [[nodiscard]] Status {
  Errc code = Errc::Success;
  const char *details = "";

  bool ok() const { return code == Errc::Success; }
};

/// A `Status`, with a value if it is a success.
template <class T> struct [[nodiscard]] Result {
  Result() = default;
  Result(Status failure) : status(failure) {}
  Result(T success) : value(std::move(success)) {}

  Status status;
  T value{};
};

/// Turns a failed offload call into an `Error` that reads "cannot <action>: <details>".
TENURE_API void check(Status status, std::string_view action);

template <class T> T check(Result<T> result, std::string_view action) {
  check(result.status, action);
  return std::move(result.value);
}

} // namespace tenure
