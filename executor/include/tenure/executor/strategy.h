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

/// What a subject can be asked to do. The basics are what `tenure/subject.h` can say.
enum class Repertoire : std::uint8_t { Everything, Basics, BasicsWithUniqueNames };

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
