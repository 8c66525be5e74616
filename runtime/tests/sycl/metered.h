// A runtime of a test's own, on a driver that counts its calls, and that the test can hold up or
// fail.
#pragma once

#include "buffers.h"
#include "tenure/mock/layer.h"
#include "tenure/mock/light_image.h"
#include "tenure/mock/mock.h"
#include "tenure/runtime.h"

#include <atomic>
#include <condition_variable>
#include <list>
#include <map>
#include <utility>

namespace tenure::test {

using mock::Op;

class Meter : public mock::Layer {
public:
  explicit Meter(std::unique_ptr<mock::Mock> inner) : Layer(*inner), inner_(std::move(inner)) {}

  /// How many such calls have begun since the last `forget`; and a wait for that number.
  int calls(Op op) {
    const std::scoped_lock lock(mutex_);
    return calls_[op];
  }
  void awaitCalls(Op op, int count) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return calls_[op] >= count; });
  }
  void forget() {
    const std::scoped_lock lock(mutex_);
    calls_.clear();
  }

  /// While the devices are busy, each poll says so, and no wait returns.
  void setBusy(bool busy) {
    const std::scoped_lock lock(mutex_);
    busy_ = busy;
    changed_.notify_all();
  }

  Result<bool> queryQueue(QueueHandle queue) override {
    std::ignore = busy_ || inner_->syncQueue(queue).ok();
    const Result<bool> empty = Layer::queryQueue(queue);
    return busy_ ? false : empty;
  }
  Result<bool> queryEvent(EventHandle event) override {
    std::ignore = busy_ || inner_->syncEvent(event).ok();
    const Result<bool> over = Layer::queryEvent(event);
    return busy_ ? false : over;
  }
  Result<std::vector<DeviceInfo>> devices() override {
    Result<std::vector<DeviceInfo>> all = Layer::devices();
    std::ranges::for_each(all.value, describe);
    return all;
  }

  std::atomic<size_t> copied = 0;
  std::atomic<int> allocations = 0, contexts = 0, events = 0;
  /// The next call of the first kind fails, and then the next of the second.
  std::atomic<Op> failing = Op::End, failingNext = Op::End;
  Errc failure = Errc::Unknown;
  /// May change what a device says of itself.
  std::function<void(DeviceInfo &)> describe = [](DeviceInfo &) {};
  /// If set, it gets each launch, and the device does not.
  std::function<void(const Launch &)> launches;

private:
  Status around(mock::Call &call, const Next &next) override {
    {
      std::unique_lock lock(mutex_);
      ++calls_[call.op];
      changed_.notify_all();
      if (failing == call.op) {
        failing = failingNext.exchange(Op::End);
        return {failure, "injected"};
      }
      if (call.op == Op::SyncQueue || call.op == Op::SyncEvent)
        changed_.wait(lock, [&] { return !busy_; });
    }
    const auto change = [&](Op up, Op down) {
      return static_cast<int>(call.op == up) - static_cast<int>(call.op == down);
    };
    copied += call.op == Op::Copy ? call.size : 0;
    allocations += change(Op::Allocate, Op::Free);
    contexts += change(Op::CreateContext, Op::DestroyContext);
    events += change(Op::CreateEvent, Op::DestroyEvent);
    if (call.op != Op::LaunchKernel || !launches)
      return next();
    launches(*call.launch);
    return {};
  }

  std::unique_ptr<mock::Mock> inner_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<Op, int> calls_;
  std::atomic<bool> busy_ = false;
};

/// The devices start when a test first uses one.
class Metered : public testing::Test {
protected:
  void TearDown() override { meter->setBusy(false); }

  /// An image whose kernels the mock acts out (models/probe.h).
  DeviceImage light(const std::vector<std::string> &kernels, const char *arch = "x86_64") {
    DeviceImage image{.target = Target::named(arch)};
    mock::LightObjectFile unit{.tag = static_cast<std::uint32_t>(kept.size() + 1)};
    for (const std::string &name : kernels) {
      image.kernels.push_back({name, {}});
      unit.kernels.push_back({name, 1, {}});
    }
    image.code = kept.emplace_back(mock::poseAs(image.target, mock::writeUnit(unit)));
    return image;
  }

  /// Returns the address of its fat binary.
  const void *load(std::vector<DeviceImage> images) {
    const std::string &bytes = kept.emplace_back(writeContainer({"library", std::move(images)}));
    runtime.registerLibrary(bytes.data(), bytes.size());
    return bytes.data();
  }

  std::list<std::string> kept;
  std::vector<std::string> errors;
  const sycl::async_handler noteErrors = [this](const sycl::exception_list &all) {
    for (const std::exception_ptr &error : all) {
      try {
        std::rethrow_exception(error);
      } catch (const std::exception &cause) {
        errors.emplace_back(cause.what());
      }
    }
  };
  const std::shared_ptr<Meter> meter = std::make_shared<Meter>(mock::Mock::create({}));
  Runtime runtime{meter};
  const Runtime::Scope scope{runtime};
};

} // namespace tenure::test
