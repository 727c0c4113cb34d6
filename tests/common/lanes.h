#pragma once

#include "common/simd/dispatch.h"

enum { LANE_RESULTS = 17 };

// Applies every operation to the two rows of eight, giving LANE_RESULTS rows.
SIMD_DECLARE(void, exercise_lanes, (const float *first, const float *second, float *results));
