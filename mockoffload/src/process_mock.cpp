#include "tenure/mock/process_mock.h"

#include "tenure/mock/layer.h"
#include "tenure/mock/mock.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <pthread.h>
#include <sstream>

namespace tenure::mock {
namespace {

struct DeviceChoice {
  std::vector<Target> targets;
  /// Why the variable is refused, if it is.
  std::string mistake;
};

DeviceChoice readDevices(const std::string &list) try {
  std::vector<Target> targets;
  std::istringstream names(list.empty() ? list : list + ",");
  for (std::string name; std::getline(names, name, ',');) {
    const Target target = Target::named(name);
    if (target.family() == Family::X86)
      throw Error(Errc::InvalidArgument, "no GPU");
    // As in liboffload, the devices of one platform stand together.
    const auto last =
        std::ranges::find(targets.rbegin(), targets.rend(), target.family(), &Target::family);
    targets.insert(last == targets.rend() ? targets.end() : last.base(), target);
  }
  return {std::move(targets), ""};
} catch (const Error &) {
  return {{},
          "TENURE_MOCK_DEVICES is '" + list +
              "', but it takes GPUs with commas between, such as spirv64,sm_90,gfx90a"};
}

const DeviceChoice &chosenDevices() {
  static const auto *const choice = [] {
    const char *list = std::getenv("TENURE_MOCK_DEVICES");
    return new DeviceChoice(readDevices(list != nullptr ? list : ""));
  }();
  return *choice;
}

Mock &theMock() {
  static Mock *const mock = Mock::create({.devices = chosenDevices().targets}).release();
  return *mock;
}

class TiedToProcess final : public Layer {
public:
  TiedToProcess() : Layer(theMock()) {}

private:
  Status around(Call &call, const Next &next) override {
    if (call.op == Op::Init && !chosenDevices().mistake.empty())
      return {Errc::InvalidArgument, chosenDevices().mistake.c_str()};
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
