// Puts each entity's brushes where its model will have them.
#pragma once

#include "csg/game/matter.h"
#include "csg/job.h"

// Turns ORIGIN and BOUNDINGBOX brushes into keys, and removes them.
void tool_brushes_apply(const Job *job, Map *map, const TextureRule *textures);

// Applies the game's own moves and -scale, and makes pivoting models relative to their origins.
void entities_place(const Job *job, Map *map);

// The point that an entity's brushes are relative to once they are placed.
Vec3 entity_pivot(const Job *job, const MapEntity *entity);

void set_vector(Arena *arena, Entity *keys, const char *key, Vec3 vector);
void set_given_bounds(Arena *arena, Entity *keys, Box box);
