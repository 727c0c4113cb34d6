// A face's samples, laid out in tiles for the tracer, and the light that has fallen on them.
#pragma once

#include "rad/layers.h"
#include "rad/quake/sources/sources.h"

// Point i of tile t is slot t * TILE_POINTS + i of each array.
typedef struct {
    Arena *arena;
    const Look *look;
    int model;
    SampleGrid grid;
    int *slots; // for each point of the grid, row by row

    Tile *tiles;
    int tile_count;
    Bounds bounds;
    float *normals[3];
    Plane plane;
    bool is_flat;     // all its samples lie over the plane and share its normal
    uint64_t *adrift; // for each tile, the samples that had to move more than a luxel
    Ints surfaces;    // that its samples lie on

    // Set by canvas_find_lights.
    const uint64_t *pvs; // or null
    Ints lamps;          // that may reach it

    float *occlusion; // null without dirt
    float *cleanness; // the share of light that the world's dirt rule then leaves
    Layers layers;

    // For one light at a time.
    float *weights;
    uint64_t *lit;
    TileTransmission *transmissions; // null if the map has no use for them
} Canvas;

// `density` samples each way to a luxel, and `margin` more all round.
Canvas canvas_of_surface(Arena *arena, const Scene *scene, const Sampler *sampler, int index,
                         const Look *look, int density, int margin);

// One point, looking each way along each axis in turn.
Canvas canvas_of_point(Arena *arena, Vec3f point, const Look *look);

// Adds to each sample of `to` the value at the nearest one of `from`, a canvas of the same surface.
void canvas_add_resampled(const Canvas *from, const float *values, const Canvas *to,
                          float *results);

static inline int canvas_size(const Canvas *canvas) {
    return canvas->tile_count * TILE_POINTS;
}

static inline int canvas_sample_count(const Canvas *canvas) {
    return canvas->grid.size[0] * canvas->grid.size[1];
}

static inline Vec3f canvas_point(const Canvas *canvas, int slot) {
    return tile_point(&canvas->tiles[slot / TILE_POINTS], slot % TILE_POINTS);
}

static inline Vec3f canvas_normal(const Canvas *canvas, int slot) {
    return vec3f(canvas->normals[0][slot], canvas->normals[1][slot], canvas->normals[2][slot]);
}

// weigh.simd.c. These set `weights` to the share of a source's colour that each sample would get
// without shadows, and `lit` to those where it is above `least`. They return whether there is any.
SIMD_DECLARE(bool, weigh_lamp, (const Canvas *canvas, const Lamp *lamp, float least));
SIMD_DECLARE(bool, weigh_emitter, (const Canvas *canvas, const Emitter *emitter, float least));

// A sun is traced first, so this only weighs the samples that are lit.
SIMD_DECLARE(void, weigh_sun, (const Canvas *canvas, const Sun *sun));

// Adds `colour` to the lit samples, times their weights and any `factors`.
SIMD_DECLARE(void, deposit,
             (const Canvas *canvas, const float *factors, Vec3f colour, const Layer *layer));
