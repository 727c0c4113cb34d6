#pragma once

#include "csg/job.h"
#include "csg/map/map.h"

// For quick trials of part of a map. A world brush textured "region" walls in its bounding box and
// drops what lies outside; one textured "antiregion" drops what lies within and becomes solid.
void regions_apply(const Job *job, Map *map);
