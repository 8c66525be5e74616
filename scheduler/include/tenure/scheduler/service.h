// What the preloaded scheduler offers to a library that serves the program, such as a driver.
#pragma once

#include "tenure/scheduler/side.h"
#include "tenure/scheduler/strategy.h"

namespace tenure::scheduler {

class Service {
public:
  /// Whether the scheduler controls the caller. If not, it must call nothing else here.
  virtual bool controlsCaller() const = 0;
  virtual ThreadId thread() const = 0;
  /// Another thread may run first, if the caller is on the subject's side.
  virtual void point(Point point) = 0;
  virtual unsigned choose(const Question &question) = 0;
  /// Returns the side that the caller was on.
  virtual Side moveTo(Side side) = 0;

  /// The name of the function that gives a process its `Service *`, if it has one.
  static constexpr const char *symbol = "tenureSchedulerService";

protected:
  ~Service() = default;
};

} // namespace tenure::scheduler
