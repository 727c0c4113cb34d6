// Keys and classes that another compiler acts on, and we do not.
#pragma once

#include "csg/job.h"

// Says so once for each row of the game's `idle_keys`, and for each entity of its
// `foreign_classes`.
void idle_keys_report(const Job *job, const Map *map);
