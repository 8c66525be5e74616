#pragma once

/// Marks the public surface of libtenure. Nothing else is exported, and nothing else is stable.
#define TENURE_API __attribute__((visibility("default")))
