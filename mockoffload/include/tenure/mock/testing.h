// For users' GoogleTest suites: a GoogleMock `Offload`, and matchers over a `Recording`.
//
//     EXPECT_THAT(recorder.calls(), DestroyedProgramsBeforeTheirContext());
#pragma once

#include "tenure/mock/recorder.h"

#include <gmock/gmock.h>

#include <map>

// NOLINTBEGIN(readability-identifier-naming): matchers are named as GoogleTest's are.
namespace tenure::mock {

class GMockOffload : public CompleteOffload<Offload> {
public:
#define TENURE_CALL(op, effect, kind, Returned, method, parameters, ...)                           \
  MOCK_METHOD(Returned, method, parameters, (override));
#include "tenure/validation/calls.def"
};

/// The recording has a number of `op` calls that matches `times`.
MATCHER_P2(Called, op, times, "") {
  const auto count = static_cast<int>(std::ranges::count(arg, op, &RecordedCall::op));
  *result_listener << "which has " << count << " calls of " << name(op);
  return testing::Matches(times)(count);
}

/// Both were called, and the last `first` came before the first `second`.
MATCHER_P2(CalledInOrder, first, second, "") {
  const auto later = std::ranges::find(arg, second, &RecordedCall::op);
  const auto isFirst = [&](const RecordedCall &call) { return call.op == first; };
  return later != arg.end() && std::any_of(arg.begin(), later, isFirst) &&
         std::none_of(later, arg.end(), isFirst);
}

/// Every program was destroyed, and before the context that it was built for.
MATCHER(DestroyedProgramsBeforeTheirContext, "") {
  std::map<void *, void *> contexts;
  for (const RecordedCall &call : arg) {
    if (call.op == Op::CreateProgram && call.status.ok())
      contexts[call.made] = call.context;
    if (call.op == Op::DestroyProgram)
      contexts.erase(call.object);
    for (const auto &[program, context] : contexts)
      if (call.op == Op::DestroyContext && context == call.context) {
        *result_listener << "where program " << program << " outlived its context";
        return false;
      }
  }
  *result_listener << "which leaves " << contexts.size() << " programs";
  return contexts.empty();
}

/// Everything that was made was destroyed, exactly once.
MATCHER(ReleasedEverythingOnce, "") {
  std::map<void *, int> balance;
  for (const RecordedCall &call : arg) {
    const bool makes = call.op != Op::GetSymbol && call.op != Op::GlobalStorage;
    if (makes && call.made != nullptr)
      ++balance[call.made];
    if (void *gone = destroyedBy(call); gone != nullptr && --balance[gone] < 0) {
      *result_listener << "where " << call << " releases what is not alive";
      return false;
    }
  }
  const auto alive = std::ranges::count_if(balance, [](auto entry) { return entry.second != 0; });
  *result_listener << "which leaves " << alive << " objects";
  return alive == 0;
}

} // namespace tenure::mock
// NOLINTEND(readability-identifier-naming)
