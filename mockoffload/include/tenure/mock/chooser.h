#pragma once

#include "tenure/mock/op.h"
#include "tenure/validation/chooser.h"

namespace tenure::mock {

using validation::Chooser;
using validation::Fault;
using validation::Question;
using validation::Topic;

} // namespace tenure::mock
