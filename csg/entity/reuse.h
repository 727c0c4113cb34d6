#pragma once

#include "csg/job.h"

// zhlt_usemodel: gives an entity the model of another, and moves it after that one, which must
// spawn first to precache the model.
void models_reuse(const Job *job, Entities *entities);
