// Where light is measured. A lightmap overhangs its face, and leaks and seams both come from the
// overhang: so a sample past an edge walks on over smooth neighbours, and where the surface ends
// or enters a wall it moves to the nearest point in the open.
#pragma once

#include "rad/scene.h"

// A lattice in a surface's luxel coordinates: point (i, j) is at first + step * (i, j).
typedef struct {
    double first, step;
    int size[2];
} SampleGrid;

typedef struct {
    double lift;         // how far samples stand off the face
    double inset;        // in luxels: how far they keep from an edge with no smooth neighbour
    const int *blockers; // models besides the world that samples keep out of
    int blocker_count;
} SampleRules;

// Whether a ball is clear of the world's solid and sky.
bool world_has_room(const Bsp *bsp, Vec3 centre, double radius);

typedef struct Sampler Sampler;

// Finds what part of each surface lies in the open. Needs surfaces_smooth.
const Sampler *sampler_new(const Scene *scene, SampleRules rules);

// Whether no wall or blocker stands on any of the surface.
bool sampler_is_clear(const Sampler *sampler, int surface);

// The convex parts of a surface that are in the open, lifted.
Windings sampler_pieces(const Sampler *sampler, int surface);

// The world's leaves that the surface's samples can lie in.
Ints sampler_leaves(const Sampler *sampler, int surface);

// Whether a point of a surface is in the open once it is lifted.
bool sampler_is_open(const Sampler *sampler, int surface, Vec3 point);

// Lifts a point of a surface, and moves it into the open if it must. False if there is none.
bool sampler_lift(const Sampler *sampler, int surface, Vec3 *point);

typedef enum {
    SAMPLE_IN_PLACE, // on the surface, or carried onto a smooth neighbour
    SAMPLE_MOVED,    // its place was off the surface or in a wall
    SAMPLE_BURIED,   // no point of the surface is in the open
} SampleState;

// Row by row, s varying fastest. Each array runs on to a multiple of 8, repeating the last sample.
typedef struct {
    int count;
    float *x, *y, *z;    // lifted
    float *nx, *ny, *nz; // smoothed
    int *surface;        // that it came to lie on
    uint8_t *state;      // a SampleState
} Samples;

// `density` samples each way to a luxel, spread evenly over it, and `margin` more on every side.
SampleGrid sample_grid(const Surface *surface, int density, int margin);

// Any thread may call it, with its own arena.
Samples samples_place(Arena *arena, const Sampler *sampler, int surface, SampleGrid grid);

static inline Vec3f sample_point(const Samples *samples, int i) {
    return vec3f(samples->x[i], samples->y[i], samples->z[i]);
}

static inline Vec3f sample_normal(const Samples *samples, int i) {
    return vec3f(samples->nx[i], samples->ny[i], samples->nz[i]);
}
