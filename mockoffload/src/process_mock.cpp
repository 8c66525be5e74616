#include "tenure/mock/process_mock.h"

#include "tenure/mock/layer.h"
#include "tenure/mock/mock.h"

#include <cstdlib>
#include <mutex>
#include <pthread.h>

namespace tenure::mock {
namespace {

Mock &theMock() {
  static Mock *const mock = Mock::create({}).release();
  return *mock;
}

class TiedToProcess final : public Layer {
public:
  TiedToProcess() : Layer(theMock()) {}

private:
  Status around(Call &call, const Next &next) override {
    if (call.op == Op::Init)
      std::call_once(tied_, [] {
        std::atexit([] { theMock().stop(); });
        pthread_atfork(nullptr, nullptr, [] { theMock().stop(); });
      });
    return next();
  }

  std::once_flag tied_;
};

} // namespace

Offload &processMock() {
  static Offload *const offload = new TiedToProcess();
  return *offload;
}

} // namespace tenure::mock
