// Inside the tracer: what its builder and its kernels share.
#pragma once

#include "rad/trace/trace.h"
#include "rad/trace/tree.h"

enum { POLYGON_EDGES = 8 };

enum {
    POLYGON_SKY = 1,
    POLYGON_ONE_SIDED = 2,
    POLYGON_HOLES = 4,  // its stencil has some
    POLYGON_SHADES = 8, // its caster has a tint or a style
};

typedef struct {
    // Inside, edges[0..2] . p + edges[3] is at least 0 in every lane.
    float edges[4][POLYGON_EDGES];
    Vec3f normal;
    float dist;
    int32_t face, caster;
    int32_t stencil; // in the tracer's list, or -1
    uint32_t flags;
} Polygon;

typedef struct {
    int32_t lanes[TREE_WIDTH];
} Shuffle;

struct Tracer {
    const TreeNode *nodes;
    const TreeNode *sky_nodes; // of the sky's polygons alone
    const Polygon *polygons;
    const Caster *casters;
    const Stencil *const *stencils;
    const Shuffle *packings; // for each mask, the shuffle that puts its lanes first
    float touch;             // a point this near a plane is on it
    float span;              // no ray within the map is longer
    Simd simd;
    bool has_sky, has_shades;
    bool plain;
};

static inline bool polygon_meets(const Tracer *tracer, const Polygon *polygon, RayFilter filter) {
    const Caster *caster = &tracer->casters[polygon->caster];
    return (caster->channels & filter.channels) &&
           (caster->receiver == ANY_MODEL || caster->receiver == filter.model) &&
           !(filter.skips_shades && (polygon->flags & POLYGON_SHADES));
}

// Whether a point of a polygon with holes is in one.
bool polygon_has_hole_at(const Tracer *tracer, const Polygon *polygon, Vec3f point);

// The casters that a ray has passed through, so that each counts once.
typedef struct {
    Shade shade;
    int casters[32]; // more than that count once for each polygon
    int count;
} Passage;

void passage_add(const Tracer *tracer, Passage *passage, const Polygon *polygon, Vec3f point);

// ray.simd.c: one ray at a time.
SIMD_DECLARE(bool, ray_clear, (const Tracer *tracer, RayFilter filter, Ray ray, Shade *shade));
SIMD_DECLARE(Hit, ray_closest, (const Tracer *tracer, RayFilter filter, Ray ray, bool sky_only));

// stream.simd.c: many unrelated rays.
SIMD_DECLARE(void, stream_closest,
             (const Tracer *tracer, RayFilter filter, const Ray *rays, int count, Hit *hits));

// shaft.simd.c: tiles. These only mark the points that are shaded.
SIMD_DECLARE(void, shaft_to_point, (const Tracer *tracer, const Bundle *bundle, Vec3f light));
SIMD_DECLARE(void, shaft_to_sky, (const Tracer *tracer, const Bundle *bundle, Vec3f direction));
SIMD_DECLARE(void, shaft_sweep,
             (const Tracer *tracer, RayFilter filter, const Tile *tile, Vec3f direction,
              float reach, float *distances));
