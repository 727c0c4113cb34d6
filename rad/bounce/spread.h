// Rays that are spread over a hemisphere as a power of the cosine is, and as evenly as they can be.
#pragma once

#include "rad/trace/trace.h"

// Directions about the normal come from a table, a third of a degree apart.
enum { TURN_STEPS = 1024 };

typedef struct {
    float at[TURN_STEPS][2]; // cosine and sine
} Turns;

const Turns *turns_new(Arena *arena);

// The rays that have yet to be aimed. The lattice's coordinates are 32-bit fractions.
typedef struct {
    Vec3f origin, normal, u, v;
    float power;
    uint32_t turn, height; // of the first ray
    uint32_t step;         // of the turn
    int next, total;
    int skip; // a ray whose number has none of these bits has been cast before
} RaySpread;

// The rays that take a point from those that it has `had` to a greater `total`. Both are powers of
// two, unless it has had none. They depend on the point alone, so a change elsewhere in the map
// leaves them as they are.
RaySpread spread_rays(Vec3f origin, Vec3f normal, float power, int had, int total);

// Gives the next wedge of the hemisphere; false if there is none.
bool aim_pencil(const Turns *turns, RaySpread *spread, Pencil *pencil);
