// -hullfile: other sizes for the movers' boxes.
#pragma once

#include "csg/job.h"

// Three lines of `x y z`, for hulls 1 to 3, or four of `( mins ) ( maxs )`, from hull 0.
void hull_file_read(const Job *job, Box hulls[MAX_HULLS]);
