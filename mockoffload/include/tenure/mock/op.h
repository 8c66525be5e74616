#pragma once

#include "tenure/validation/op.h"

namespace tenure::mock {

using validation::isCall;
using validation::name;
using validation::Op;
using validation::opNames;

} // namespace tenure::mock
