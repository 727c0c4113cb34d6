#pragma once

#include "csg/job.h"

// Turns the compiler's own light classes into ones that Half-Life knows, and drops the names that
// the game does not need. Styles must have been assigned.
void lights_rewrite(const Job *job, Entities *entities);
