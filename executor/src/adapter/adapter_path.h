#pragma once

#include "tenure/models/rule.h"
#include "tenure/offload.h"

#include <functional>

namespace tenure::executor {

/// Takes a subject's offload calls through tenure's liboffload adapter and the drop-in mock, and
/// then to the layers that they would have gone to:
///
///     subject -> adapter -> liboffload's C API -> layers -> mock
///
/// Each call must arrive, and its result must come back. What liboffload does differently from
/// `Offload` is undone on the way, so that the model can judge the case like any other.
class AdapterPath {
public:
  using Found = std::function<void(const model::Violation &)>;

  /// Null if `library`, a subject's from `dlopen`, has no adapter. `mock` is what is below
  /// `layers`.
  static std::unique_ptr<AdapterPath> in(void *library, Offload &layers, Offload &mock,
                                         Found found);

  virtual ~AdapterPath() = default;
  /// What the subject is to call.
  virtual Offload &top() = 0;
  /// The layers' handle for one that the subject has.
  virtual void *behind(const void *handle) const = 0;
};

} // namespace tenure::executor
