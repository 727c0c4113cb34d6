#pragma once

#include "csg/brush/hullshape.h"

// Merges groups and detail into the world, numbers the models, and settles what each brush is.
Scene scene_gather(const Job *job, const Map *map, const TextureRule *textures,
                   const HullShapes *shapes);
