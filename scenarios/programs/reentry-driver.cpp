// The driver of register-reentry.cpp: liboffload, with a first start that opens library B.
#include <tenure/mock/layer.h>

#include <dlfcn.h>
#include <utility>

namespace {

class OpensLibrary final : public tenure::mock::Layer {
public:
  using Layer::Layer;

private:
  tenure::Status around(tenure::mock::Call &call, const Next &next) override {
    if (call.op != tenure::mock::Op::Init || std::exchange(started_, true))
      return next();
    // Opening liboffload was its first start.
    return dlopen("$ORIGIN/libreentry-b.so", RTLD_NOW) != nullptr
               ? tenure::Status()
               : tenure::Status{tenure::Errc::Unavailable, dlerror()};
  }

  bool started_ = false;
};

} // namespace

tenure::Offload *tenureOpenOffload() {
  static auto *const liboffload = new std::shared_ptr(tenure::startLiboffload(""));
  static auto *const driver = new OpensLibrary(**liboffload);
  return driver;
}
