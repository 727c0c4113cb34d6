// Substitutions listed in files, so that one source serves several mods.
#pragma once

#include "csg/job.h"
#include "csg/map/map.h"

// -aliasdef: blocks of `class { "key" "value" ... }`. An entity of that class takes the block's
// classname, and the keys that it lacks.
void classes_replace(const Job *job, Map *map);

// -texturedefs: lines of `old new`.
void textures_replace(const Job *job, Map *map);
