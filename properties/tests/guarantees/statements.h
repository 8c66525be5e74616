// What each guarantee says of a run, in its own terms and without the model.
#pragma once

#include "history.h"
#include "tenure/properties/generator.h"

namespace tenure::properties {

/// Fails the RapidCheck property if the run of `generated` breaks the guarantee. Returns how often
/// the run put it to the test.
using Statement = std::size_t(const Case &generated, const History &run);

namespace statement {

// registry_statements.cpp
Statement symbolLivesAsLongAsItsLastImage, oneRecordPerKernelName, looseKernelsOwnTheirRecord,
    launchRunsItsOwnLibrarysKernel, registrationIsAllOrNothing;

// cache_statements.cpp
Statement warmLaunchIsServedByTheKernel, oneProgramPerImageContextAndDevice,
    entryGoesWithEitherOwner, kernelAndProgramAreOneValue, cachingOffGivesTheSameResults,
    identityIsNeverAnAddress, failedBuildIsRememberedOnlyIfItWouldFailAgain;

// call_statements.cpp
Statement everyHandleHasOneOwner, unloadingNeitherWaitsNorPullsCode, exitIsSafe,
    noLockIsHeldAcrossACall, noFailureIsSwallowed;

} // namespace statement
} // namespace tenure::properties
