#pragma once

#include "csg/job.h"

// Gives switched lights their styles, and turns the compiler's own light classes into ones that
// Half-Life knows.
void lights_rewrite(const Job *job, Entities *entities);
