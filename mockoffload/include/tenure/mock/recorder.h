#pragma once

#include "tenure/mock/layer.h"

#include <iosfwd>
#include <mutex>
#include <thread>

namespace tenure::mock {

/// A `Call` that has returned. The fields mean the same, but it owns what it keeps.
struct RecordedCall {
  Op op;
  std::thread::id thread;
  void *context, *device, *queue, *object;
  const void *memory;
  const void *source;
  /// Also the size of an image.
  std::size_t size;
  std::string symbol;
  std::vector<DeviceHandle> devices;
  /// A launch's arguments, packed, and its shape.
  std::vector<std::byte> arguments;
  Launch shape;
  Status status;
  void *made;
  bool answer;
};

std::ostream &operator<<(std::ostream &out, const RecordedCall &call);

using Recording = std::vector<RecordedCall>;

/// Keeps every call, in the order of their returns.
class Recorder final : public Layer {
public:
  using Layer::Layer;

  /// Read it only while no call is under way.
  const Recording &calls() const { return calls_; }
  void clear() { calls_.clear(); }

private:
  Status around(Call &call, const Next &next) override;

  std::mutex mutex_;
  Recording calls_;
};

} // namespace tenure::mock
