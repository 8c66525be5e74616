#pragma once

#include "sycl/tenure/base.h"

#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

namespace sycl {

class context;

enum class errc : std::uint8_t {
  success,
  runtime,
  kernel,
  accessor,
  nd_range,
  event,
  kernel_argument,
  build,
  invalid,
  memory_allocation,
  platform,
  profiling,
  feature_not_supported,
  kernel_not_supported,
  backend_mismatch,
};

TENURE_API const std::error_category &sycl_category() noexcept;

inline std::error_code make_error_code(errc code) noexcept {
  return {static_cast<int>(code), sycl_category()};
}

/// One that comes from the core has the `tenure::Error` nested in it.
class TENURE_API exception : public virtual std::exception {
public:
  exception(std::error_code code, const std::string &message = {});
  exception(int code, const std::error_category &category, const std::string &message = {})
      : exception({code, category}, message) {}
  exception(const context &where, std::error_code code, const std::string &message = {});
  exception(const context &where, int code, const std::error_category &category,
            const std::string &message = {})
      : exception(where, {code, category}, message) {}

  const std::error_code &code() const noexcept { return code_; }
  const std::error_category &category() const noexcept { return code_.category(); }
  const char *what() const noexcept override;
  bool has_context() const noexcept { return context_ != nullptr; }
  context get_context() const;

private:
  std::error_code code_;
  std::shared_ptr<const std::string> message_;
  std::shared_ptr<const context> context_;
};

class exception_list {
public:
  using value_type = std::exception_ptr;
  using reference = value_type &;
  using const_reference = const value_type &;
  using size_type = size_t;
  using iterator = std::vector<std::exception_ptr>::const_iterator;
  using const_iterator = iterator;

  size_type size() const { return state_.size(); }
  iterator begin() const { return state_.begin(); }
  iterator end() const { return state_.end(); }

private:
  friend detail::Access;
  std::vector<std::exception_ptr> state_;
};

using async_handler = std::function<void(exception_list)>;

namespace detail {
[[noreturn]] TENURE_API void raise(errc code, const std::string &message);
}

} // namespace sycl

template <> struct std::is_error_code_enum<sycl::errc> : std::true_type {};
