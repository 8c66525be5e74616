// Installed for tenure/mock/chooser.h, which has the public names.
#pragma once

#include "tenure/validation/op.h"

namespace tenure::validation {

enum class Topic : std::uint8_t {
  Switch,     ///< Which thread runs next? The answer is its number, from 0.
  Reuse,      ///< Does the new object get the address that was freed last? 1 for yes.
  Completion, ///< Has the queue's work completed by now? 1 for yes.
  Loader,     ///< Does the driver take the dynamic loader's lock in this call? 1 for yes.
  Fault,      ///< Does this fail? The answer is a `Fault`.
  Stale,      ///< How many stores before the latest is the one that this atomic load reads?
};

enum class Fault : std::uint8_t {
  None,
  OutOfResources,
  /// An error that the driver does not classify.
  Unknown,
  /// Out of resources, in this and every later call of its kind.
  Lasting,
  LostDevice,
};

struct Question {
  Topic topic;
  Op op;
  /// Bit N is set if N is an answer.
  std::uint64_t answers = 0b11;
  /// The answer under which nothing unusual happens.
  unsigned usual = 0;
};

/// Makes every choice that is not determined. This base gives the usual answer to everything.
class Chooser {
public:
  virtual ~Chooser() = default;

  virtual unsigned choose(const Question &question) { return question.usual; }
  bool yes(Topic topic, Op op) { return choose({topic, op}) != 0; }
};

} // namespace tenure::validation
