// Puts each entity's brushes where its model will have them.
#pragma once

#include "csg/job.h"

// Applies the game's own moves and -scale, and makes pivoting models relative to their origins.
void entities_place(const Job *job, Map *map);

// The point that an entity's brushes are relative to once they are placed.
Vec3 entity_pivot(const Job *job, const MapEntity *entity);
