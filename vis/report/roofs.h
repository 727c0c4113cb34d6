// Roofs, beams and ledges: floors that would hide the ones that matter in a picture.
#pragma once

#include "vis/report/survey.h"

// For each stand, whether it is on an island of floor that cannot be walked to from a larger one,
// and largely hangs over that.
const bool *find_roofs(Arena *arena, const Survey *survey);
