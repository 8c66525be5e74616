// With this, the executor puts the liboffload adapter under the subject that this library is linked
// with (executor/src/adapter/).
#include "tenure/executor/subject.h"

void tenureStartAdapter(const char *liboffload, std::shared_ptr<tenure::Offload> &started) {
  started = tenure::startLiboffload(liboffload);
}
