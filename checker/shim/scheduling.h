// The checker's part when a program is searched, and so has a scheduler (`scheduler/preload/`).
#pragma once

#include "tenure/scheduler/service.h"

#include <dlfcn.h>

namespace tenure::checker {

/// Null unless the calling thread is under a scheduler.
inline scheduler::Service *schedulerService() {
  static scheduler::Service *const service = [] {
    void *find = dlsym(RTLD_DEFAULT, scheduler::Service::symbol);
    dlerror(); // Clears the error, so that the program does not see it.
    return find != nullptr ? reinterpret_cast<scheduler::Service *(*)()>(find)() : nullptr;
  }();
  return service != nullptr && service->controlsCaller() ? service : nullptr;
}

/// Moves a thread that is under a scheduler to a side, for a scope.
class SideScope {
public:
  explicit SideScope(scheduler::Side side)
      : outer_(service_ != nullptr ? service_->moveTo(side) : side) {}
  SideScope(const SideScope &) = delete;
  SideScope &operator=(const SideScope &) = delete;
  ~SideScope() {
    if (service_ != nullptr)
      service_->moveTo(outer_);
  }

private:
  scheduler::Service *service_ = schedulerService();
  scheduler::Side outer_;
};

} // namespace tenure::checker
