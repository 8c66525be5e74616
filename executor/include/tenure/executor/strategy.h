#pragma once

#include "tenure/scenarios/scenario.h"

namespace tenure::executor {

using mock::Op;
using mock::Topic;
using model::Index;
using scenario::Choice;
using scenario::Line;
using scenario::Scenario;
namespace limits = scenario::limits;

/// The steps that a subject can run. The basic ones are those that `tenure/subject.h` can say.
enum class StepSet : std::uint8_t { All, Basic, BasicWithUniqueNames };

/// Answers the questions that a scenario's `with` lines leave open. This base gives the usual
/// answers, which is an exact replay.
class Strategy : public mock::Chooser {
public:
  /// The running thread (from 0; 64 outside blocks) is about to act on `object`.
  virtual void touches(unsigned /*thread*/, const void * /*object*/) {}
  /// `thread` was spinning, and has been made to give way.
  virtual void yields(unsigned /*thread*/) {}
  /// Whether it may ever put a heap object where another stood.
  virtual bool mayReuse() const { return false; }
  /// Whether, on a GPU, it leaves it to the driver to say when work is complete.
  virtual bool followsGpu() const { return false; }
};

} // namespace tenure::executor
