// The ray tracer. Any thread may ask it anything, and every instruction set gives the same bits.
//
// Rays that share a light or a direction are far cheaper by the tile than one at a time: the tree
// is walked once for the whole shaft, and a shaft that is empty or wholly blocked tests no ray.
// Polygons overlap their neighbours by a hair, so nothing slips between them. A ray's end that
// lies on a polygon is not blocked by it.
#pragma once

#include "common/simd/dispatch.h"
#include "rad/trace/occluders.h"

typedef struct Tracer Tracer;

// Keeps the casters and stencils of `occluders`, but not its polygons.
const Tracer *tracer_build(Arena *arena, Worker *worker, Simd simd, const Occluders *occluders);

// The plain twin: the same answers, from following each ray by itself.
const Tracer *tracer_plain(Arena *arena, const Tracer *tracer);

bool tracer_has_sky(const Tracer *tracer);
bool tracer_has_shades(const Tracer *tracer); // any caster with a tint or a style
const Caster *tracer_caster(const Tracer *tracer, int caster);

// Who is asking; see Caster.
typedef struct {
    uint32_t channels;
    int model;
    bool skips_shades; // casters with a tint or a style are not there at all
} RayFilter;

#define ANY_RAY ((RayFilter){ALL_CHANNELS, ANY_MODEL, false})

// What became of light that passed through casters with a tint or a style.
typedef struct {
    Vec3f tint;          // 1 where it met none
    uint8_t style;       // the lowest that it met, or 0
    bool several_styles; // it met others too
} Shade;

enum { TILE_POINTS = 64 };

// Points that lie close together. Point i is bit i of a mask.
typedef struct {
    float x[TILE_POINTS], y[TILE_POINTS], z[TILE_POINTS];
    Bounds bounds;
    int count;
} Tile;

// Call once the points and their count, at least 1, are set: finds the box, and fills the unused
// places with the last point.
void tile_close(Tile *tile);

static inline void tile_add(Tile *tile, Vec3f point) {
    const int i = tile->count++;
    tile->x[i] = point.x, tile->y[i] = point.y, tile->z[i] = point.z;
}

static inline uint64_t tile_mask(const Tile *tile) {
    return tile->count < TILE_POINTS ? (UINT64_C(1) << tile->count) - 1 : UINT64_MAX;
}

static inline Vec3f tile_point(const Tile *tile, int i) {
    return vec3f(tile->x[i], tile->y[i], tile->z[i]);
}

typedef struct {
    uint64_t shaded; // the points whose light met a tint or a style; only their entries are set
    Shade at[TILE_POINTS];
} TileShades;

// Tiles that lie close together, such as those of one face, and a mask for each.
typedef struct {
    const Tile *tiles;
    int count;
    RayFilter filter;
    uint64_t *lit;      // in: the points to trace; out: those of them that the light reaches
    TileShades *shades; // out, one a tile; if null, casters with a tint or a style are opaque
} Bundle;

// Both return whether any point is lit.
bool trace_to_point(const Tracer *tracer, const Bundle *bundle, Vec3f light);
// Lit where the first thing met along the unit `direction` is sky.
bool trace_to_sky(const Tracer *tracer, const Bundle *bundle, Vec3f direction);

// One segment. `shade` is as a bundle's `shades`.
bool trace_clear(const Tracer *tracer, RayFilter filter, Vec3f from, Vec3f to, Shade *shade);

typedef struct {
    Vec3f origin;
    Vec3f direction; // distances are in multiples of it
    float reach;
} Ray;

enum { NO_CASTER = -1 };

typedef struct {
    float distance; // the ray's reach if it met nothing
    int face;       // or -1
    int caster;     // or NO_CASTER
    bool sky;
    bool behind; // it met the back of a two-sided polygon
} Hit;

// The first polygon on each ray, whatever its tint or style. The rays need have nothing in common,
// but give many at once.
void trace_closest(const Tracer *tracer, RayFilter filter, const Ray *rays, int count, Hit *hits);

// The same for parallel rays from every point of a tile, but only how far each one gets. Sky is
// as far as `reach`.
void trace_sweep(const Tracer *tracer, RayFilter filter, const Tile *tile, Vec3f direction,
                 float reach, float distances[TILE_POINTS]);
