#pragma once

#include "csg/brush/clip.h"
#include "csg/texture/wads.h"

// Gathers what is left of the brushes into models, and textures it.
CsgFile csg_assemble(const Job *job, const Map *map, Scene *scene, Wads *wads,
                     const Remains *remains);
