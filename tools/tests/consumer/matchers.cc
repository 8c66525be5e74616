#include <tenure/mock/faults.h>
#include <tenure/mock/ledger.h>
#include <tenure/mock/mock.h>
#include <tenure/mock/testing.h>
#include <tenure/runtime.h>

int main() {
  using namespace tenure::mock;
  const auto devices = Mock::create({});
  const auto recorder = std::make_shared<Recorder>(*devices);
  tenure::Runtime(recorder).createContext(std::array<std::size_t, 1>{0});
  return testing::Value(recorder->calls(), Called(Op::DestroyContext, 1)) ? 0 : 1;
}
