#pragma once

#include "tenure/mock/faults.h"
#include "tenure/mock/ledger.h"
#include "tenure/mock/light_image.h"
#include "tenure/mock/mock.h"
#include "tenure/mock/testing.h"

#include <map>

namespace tenure::mock {

/// Every layer over the mock, with a context, a queue and a kernel on gpu0, and answers to set.
class Rig : public testing::Test, public Chooser {
protected:
  unsigned choose(const Question &question) override { return answers[question.topic]; }

  void SetUp() override {
    check(offload.init(), "start");
    gpus = offload.devices().value;
    context = newContext();
    queue = offload.createQueue(context, gpus[0].handle).value;
    program = build(context).value;
    kernel = offload.getSymbol(program, "K", SymbolKind::Kernel).value;
  }

  ContextHandle newContext(std::size_t gpu = 0) {
    return offload.createContext(std::array{gpus[gpu].handle}).value;
  }

  static std::string image(std::string_view target = "x86_64", bool unbuildable = false) {
    return poseAs(
        Target::named(target),
        writeUnit(
            {.tag = 7, .kernels = {{"K", 1, {}}}, .globals = {"x"}, .unbuildable = unbuildable}));
  }

  Result<ProgramHandle> build(ContextHandle in, std::size_t gpu = 0,
                              const std::string &code = image()) {
    return offload.createProgram(in, gpus[gpu].handle, code);
  }

  Status launch(void *out = nullptr) {
    out = out != nullptr ? out : &result;
    const std::uint32_t number = 0;
    return offload.launchKernel(
        queue, kernel,
        {.arguments = std::array{Argument::of(out), Argument::of(number), Argument::of(number)}});
  }

  /// The rules that have been broken since the last call.
  std::vector<std::string_view> broken() { return std::exchange(violations, {}); }

  std::map<Topic, unsigned> answers;
  std::vector<std::string_view> violations;
  bool suppressing = false;
  model::ProbeResult result;
  std::unique_ptr<Mock> devices = Mock::create({.chooser = this});
  Faults faults{*devices, *this};
  Recorder below{static_cast<Offload &>(faults)};
  Ledger ledger{below,
                [this](const model::Violation &violation) {
                  violations.push_back(id(violation.rule));
                  return suppressing;
                },
                devices.get()};
  Recorder offload{ledger};
  std::vector<DeviceInfo> gpus;
  ContextHandle context;
  QueueHandle queue;
  ProgramHandle program;
  SymbolHandle kernel;
};

} // namespace tenure::mock
