#include "sycl/state.h"

namespace sycl {
namespace {

class Category final : public std::error_category {
  const char *name() const noexcept override { return "sycl"; }

  std::string message(int code) const override {
    static constexpr std::array names{"success",
                                      "runtime",
                                      "kernel",
                                      "accessor",
                                      "nd_range",
                                      "event",
                                      "kernel_argument",
                                      "build",
                                      "invalid",
                                      "memory_allocation",
                                      "platform",
                                      "profiling",
                                      "feature_not_supported",
                                      "kernel_not_supported",
                                      "backend_mismatch"};
    const auto index = static_cast<size_t>(code);
    return index < names.size() ? names[index] : "unknown";
  }
};

errc codeFor(tenure::Errc code) {
  using enum tenure::Errc;
  switch (code) {
  case InvalidArgument:
  case InvalidDevice:
  case InvalidHandle:
  case InvalidSize:
    return errc::invalid;
  case NotFound:
    return errc::kernel_not_supported;
  case InvalidBinary:
  case CompileFailure:
  case AssembleFailure:
  case LinkFailure:
  case ToolNotFound:
    return errc::build;
  case OutOfResources:
    return errc::memory_allocation;
  case Unsupported:
    return errc::feature_not_supported;
  case AssertFailed:
    return errc::kernel;
  default:
    return errc::runtime;
  }
}

} // namespace

const std::error_category &sycl_category() noexcept {
  // In a union, so that it is still there for the destructors of other statics.
  static constinit union Forever {
    ~Forever() {} // NOLINT(modernize-use-equals-default)
    Category category{};
  } forever;
  return forever.category;
}

exception::exception(std::error_code code, const std::string &message)
    : code_(code),
      message_(std::make_shared<const std::string>(message.empty() ? code.message() : message)) {}

exception::exception(const context &where, std::error_code code, const std::string &message)
    : exception(code, message) {
  context_ = std::make_shared<const context>(where);
}

const char *exception::what() const noexcept { return message_->c_str(); }

context exception::get_context() const {
  if (!context_)
    detail::raise(errc::invalid, "the exception has no context");
  return *context_;
}

void detail::raise(errc code, const std::string &message) { throw exception(code, message); }

void detail::translate(const tenure::Error &error) {
  std::throw_with_nested(exception(codeFor(error.code()), error.what()));
}

} // namespace sycl
