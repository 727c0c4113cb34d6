// What the kernels that place samples share with each other and with their callers.
#pragma once

#include "rad/samples.h"

// A sample keeps this far from walls, so that rounding never starts a ray behind one.
#define WALL_CLEARANCE 0.1f

// Luxels often lie exactly on an edge. This far past it, they still count as on the face.
#define EDGE_EPSILON 0.05f

// Of two edges that are equally near, the first is taken, whatever the rounding: its squared
// distance counts as this much less.
#define FIRST_BONUS 0.9999f

static inline Vec2f vec2f_sub(Vec2f a, Vec2f b) {
    return (Vec2f){a.x - b.x, a.y - b.y};
}

static inline Vec2f contour_way(const Contour *contour, Vec3 way) {
    return (Vec2f){(float)vec3_dot(way, vec3_widen(contour->axes[0])),
                   (float)vec3_dot(way, vec3_widen(contour->axes[1]))};
}

static inline Vec2f contour_point(const Contour *contour, Vec3 point) {
    return contour_way(contour, vec3_sub(point, vec3_widen(contour->origin)));
}

static inline bool leaf_buries(const Scene *scene, int leaf) {
    return contents_are_opaque(scene->bsp.leaves.at[leaf].contents) && !scene->is_fence[leaf];
}

// Some of TILE_POINTS consecutive grid points, packed for a kernel.
typedef struct {
    Tile points; // not closed, but they run on to a multiple of 8
    uint8_t places[TILE_POINTS];
} GridTile;

// `samples` has a bit for each that is wanted.
static inline void grid_tile_fill(GridTile *tile, const GridPoint *at, uint64_t samples) {
    int count = 0;
    for (; samples; samples &= samples - 1, count++) {
        const int place = tile->places[count] = (uint8_t)lowest_bit(samples);
        tile->points.x[count] = at[place].point.x;
        tile->points.y[count] = at[place].point.y;
        tile->points.z[count] = at[place].point.z;
    }
    for (tile->points.count = count; count % 8; count++)
        tile->points.x[count] = tile->points.y[count] = tile->points.z[count] = 0;
}

// open.simd.c

// Moves those of some samples of `home` that are buried on `face` into the open, if there is any.
SIMD_DECLARE(void, keep_in_open,
             (const Scene *scene, const LitFace *face, const LitFace *home, GridPoint *at,
              uint64_t samples));

// The same in steps for one lifted point: whether it is clear of walls and blockers, and a point
// near it that is. For the second, the area must have room.
SIMD_DECLARE(bool, area_holds, (const Scene *scene, const OpenArea *area, Vec3f lifted));
SIMD_DECLARE(Vec3f, area_nearest, (const Scene *scene, const LitFace *face, Vec3f lifted));

SIMD_DECLARE(bool, ball_is_open, (const Scene *scene, Vec3f centre, float radius));

// smooth.simd.c

// Gives some samples the smoothed normals of the face that they are on, which must have them.
SIMD_DECLARE(void, bend_normals, (const LitFace *face, GridPoint *at, uint64_t samples));

// placement.simd.c

// Places the points of a grid, each moved by so many luxels. `at` has room for a multiple of 8.
SIMD_DECLARE(void, place_samples,
             (const Scene *scene, const SampleGrid *grid, float across, float down, GridPoint *at));
