#pragma once

#include "csg/scene.h"

// Gives each brush its solids in the collision hulls: it is grown by the mirror image of the
// mover's box, so that the engine need only trace a point.
void brushes_expand(const Job *job, Scene *scene);
