#pragma once

#include "csg/job.h"
#include "csg/map/map.h"

// Gives each misc_external_map the brushes of the map that it names, and its real class.
void external_maps_import(const Job *job, Map *map);
