// A library that is not instrumented, and that orders threads with nothing but atomics.
#pragma once

#include <memory>

struct Gate {
  virtual ~Gate() = default;
  virtual void open() = 0;
  virtual bool isOpen() const = 0;
};

Gate &gate();
void spinLock();
void spinUnlock();
/// Calls `function` under that lock.
void underLock(void (*function)());
/// The library lets go of a reference.
void dropReference(std::shared_ptr<int> &reference);
