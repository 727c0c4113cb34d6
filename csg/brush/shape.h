// Gives the scene's brushes their welded planes, and the bevels that their hulls will need.
#pragma once

#include "csg/brush/cell.h"
#include "csg/scene.h"

// Gives every brush its facets and its solid in hull 0. One that is broken is reported, and is in
// no hull.
void brushes_shape(const Job *job, Scene *scene);

Cell cell_of_solid(Arena *scratch, const Scene *scene, const Solid *solid);
