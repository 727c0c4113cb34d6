// Direct light from a set of lights onto points that lie close together.
#pragma once

#include "rad/halflife/lights/lights.h"
#include "rad/layers.h"

// The normals of a tile's points, and the surfaces that they lie on.
typedef struct {
    float x[TILE_POINTS], y[TILE_POINTS], z[TILE_POINTS];
    int surface[TILE_POINTS];
} Facing;

static inline Vec3f facing_normal(const Facing *facing, int i) {
    return vec3f(facing->x[i], facing->y[i], facing->z[i]);
}

// Point i of tile t is entry t * TILE_POINTS + i of a layer.
typedef struct {
    Arena *arena;
    Tile *tiles;
    Facing *facings;
    int count;
    Ints leaves; // all that the points can be in, perhaps repeated
} Receivers;

// With room for `most` tiles, and one begun.
Receivers receivers_new(Arena *arena, int most);

// Begins a tile, unless the last is empty.
void receivers_next_tile(Receivers *receivers);

// Returns the point's entry in a layer.
static inline int receivers_add(Receivers *receivers, Vec3f point, Vec3f normal, int surface) {
    if (receivers->tiles[receivers->count - 1].count == TILE_POINTS)
        receivers_next_tile(receivers);
    Tile *tile = &receivers->tiles[receivers->count - 1];
    Facing *facing = &receivers->facings[receivers->count - 1];
    const int i = tile->count;
    tile_add(tile, point);
    facing->x[i] = normal.x, facing->y[i] = normal.y, facing->z[i] = normal.z;
    facing->surface[i] = surface;
    return (receivers->count - 1) * TILE_POINTS + i;
}

// The light at each point, in the receivers' arena; on a translucent surface, from both sides.
Layers shine(const Level *level, const LightSet *set, Receivers *receivers);

// translucency.c. The twins of the points behind their faces, entry for entry; and how the light on
// those joins the light on the fronts.
bool has_translucent_point(const Level *level, const Receivers *receivers);
Receivers backs_of(const Level *level, const Receivers *fronts);
void mix_sides(const Level *level, const Receivers *receivers, Layers *front, Layers *back);

// The kernels. Each handles the tile's points up to the next multiple of 8.

// Sets what each point receives for a colour of 1, shadows apart. Returns those with any.
SIMD_DECLARE(uint64_t, weigh_light,
             (const Light *light, const Tile *tile, const Facing *facing, float *ratios));

// Adds colour * ratio to the layer's entries from `first`, for the points in `lit`.
SIMD_DECLARE(void, deposit_light,
             (const Layer *layer, int first, uint64_t lit, const float *ratios, Vec3f colour));
