// Sealed maps of hard geometry, each made from a seed.
#pragma once

#include "tests/support/mapmaker.h"
#include "tests/support/solid.h"

typedef struct {
    MapMaker *map;
    Solids brushes;
    Vec3 start; // the player's, with room for every hull
} RandomMap;

// Rooms, which may be off the grid, turned and far from the origin, full of slivers, shards and
// nearly coplanar faces. Even seeds are for Half-Life and odd ones for Quake.
RandomMap random_map(Arena *arena, uint64_t seed);

// A room whose floor is rolling ground: a brush for each triangle, with corners on the grid.
MapMaker *random_terrain(Arena *arena, GameId game, uint64_t seed, int squares);

Vec3 random_direction(Random *random);
