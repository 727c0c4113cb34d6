// The light styles that the game switches by name.
#pragma once

#include "csg/job.h"

// Gives each name a style, and writes it into the entities.
void styles_assign(const Job *job, Entities *entities);

// Only checks that there will be enough, where rad is to hand them out.
void styles_count(const Job *job, Entities *entities);
