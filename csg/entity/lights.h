#pragma once

#include "csg/job.h"

// Gives switched lights their styles, and turns the compiler's own light classes into ones that
// Half-Life knows.
void lights_rewrite(const Job *job, Entities *entities);

// Checks that there will be a style for each switched light, where rad is to hand them out.
void lights_count_styles(const Job *job, Entities *entities);
