// The process's mock behind a ledger, which ends the process at the first broken rule.
#include "tenure/mock/ledger.h"
#include "tenure/mock/process_mock.h"

#include <cstdio>
#include <unistd.h>

namespace {

using namespace tenure;

void die(const model::Violation &violation) {
  std::fprintf(stderr, "%s\n", violation.message.c_str());
  _exit(1);
}

/// Says when a shutdown has worked, which it does not once the mock has stopped.
class Announcer final : public mock::Layer {
public:
  using Layer::Layer;

private:
  Status around(mock::Call &call, const Next &next) override {
    const Status status = next();
    if (call.op == mock::Op::ShutDown && status.ok())
      std::fputs("shut down in time\n", stderr);
    return status;
  }
};

} // namespace

Offload *tenureOpenOffload() {
  static Offload *const offload = new Announcer(*new mock::Ledger(mock::processMock(), die));
  return offload;
}
