// What the runtime loads for TENURE_OFFLOAD=mock.
#include "tenure/mock/process_mock.h"

tenure::Offload *tenureOpenOffload() { return &tenure::mock::processMock(); }
