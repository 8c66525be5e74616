#pragma once

#include "command_order.h"
#include "tenure/validation/device_watcher.h"

namespace tenure::checker {

/// While it lasts, a fault on this thread is reported as a crash of that kernel. The process then
/// dies of it, or its own handler gets it, as it would have.
class CrashWatcher : public validation::KernelWatcher {
public:
  explicit CrashWatcher(const std::shared_ptr<Command> &kernel);
  CrashWatcher(const CrashWatcher &) = delete;
  CrashWatcher &operator=(const CrashWatcher &) = delete;
  ~CrashWatcher() override;
};

} // namespace tenure::checker
