// The checker's test client as a subject. Making a context runs the case in CLIENT_CASE, or with
// CLIENT_FIXED its corrected twin.
#include "client.h"

#include <tenure/subject.h>

namespace {

const char *runCase(std::size_t /*device*/, void **context) {
  tenure::client::run(std::getenv("CLIENT_CASE"), *std::getenv("CLIENT_FIXED") != '\0');
  *context = static_cast<void *>(context);
  return nullptr;
}

} // namespace

const TenureSubject tenureSubject{
    .version = TENURE_SUBJECT_VERSION,
    .load = [](const TenureLibrary *) -> const char * { return nullptr; },
    .unload = [](const TenureLibrary *) {},
    .makeContext = runCase,
    .dropContext = [](void *) {},
    .launch = [](void *, const TenureLaunch *) { return "it has no kernels"; },
    .wait = [](void *) -> const char * { return nullptr; },
    .reset = [] {}};
