// Inside the tracer: what its builder and its kernels share.
#pragma once

#include "rad/trace/trace.h"

// A bounding volume hierarchy (BVH) has eight children a node and one item a leaf.
enum {
    BVH_WIDTH = 8,
    MAX_BVH_ITEMS = 1 << 24, // what a float counts exactly
    MAX_BVH_DEPTH = 48,
    // A walk holds back all but one child at each level, and stores eight at a time.
    BVH_STACK_SIZE = (BVH_WIDTH - 1) * MAX_BVH_DEPTH + 2 * BVH_WIDTH,
};

// An unused lane has its box inside out.
typedef struct {
    float bounds[6][BVH_WIDTH]; // three mins, three maxs
    // A node's index, or -1 - an item's. As floats, they move in the same lanes as distances.
    float children[BVH_WIDTH];
} BvhNode;

static inline Bounds lane_bounds(const BvhNode *node, int lane) {
    const float(*rows)[BVH_WIDTH] = node->bounds;
    return (Bounds){vec3f(rows[0][lane], rows[1][lane], rows[2][lane]),
                    vec3f(rows[3][lane], rows[4][lane], rows[5][lane])};
}

// bvh.simd.c: returns the nodes, with the root first, even of no items.
SIMD_DECLARE(const BvhNode *, bvh_build,
             (Arena * arena, Worker *worker, const Bounds *bounds, const int *items, int count));

// Uncleared room in which no row of eight floats straddles two cache lines.
static inline void *aligned_items(Arena *arena, int count, size_t size) {
    char *room = arena_alloc_raw(arena, (size_t)count + 1, size);
    return room + (0 - (uintptr_t)room) % (BVH_WIDTH * sizeof(float));
}

// The last lane of a polygon's edges is left free, for its shadow's own plane.
enum { POLYGON_EDGES = 8, POLYGON_CORNERS = POLYGON_EDGES - 1 };

// Without the corners that only mend T-junctions. `points` has room for all.
Winding true_corners(Winding winding, Vec3 *points);

enum {
    POLYGON_SKY = 1,
    POLYGON_ONE_SIDED = 2,
    POLYGON_HOLES = 4,       // its alpha mask has some
    POLYGON_PARTIAL = 8,     // its caster has a tint or a style
    POLYGON_MANY_EDGES = 16, // more than four
};

// A polygon as the kernels read it.
typedef struct {
    // Inside, edges[0..2] . p + edges[3] is at least 0 in every lane.
    float edges[4][POLYGON_EDGES];
    Vec3f normal;
    float dist;
    int32_t face, caster;
    int32_t alpha_mask; // in the tracer's list, or -1
    uint32_t flags;
} Primitive;

typedef struct {
    int32_t lanes[BVH_WIDTH];
} Shuffle;

struct Tracer {
    const BvhNode *nodes;
    const BvhNode *sky_nodes; // of the sky's polygons alone
    const Primitive *polygons;
    const Caster *casters;
    const AlphaMask *const *alpha_masks;
    const Shuffle *packings; // for each mask, the shuffle that puts its lanes first
    float epsilon;           // a point this near a plane is on it
    float longest_ray;       // no ray within the map is longer
    Simd simd;
    bool has_sky, has_partial_casters;
    bool plain;
};

static inline bool polygon_meets(const Tracer *tracer, const Primitive *polygon, RayFilter filter) {
    const Caster *caster = &tracer->casters[polygon->caster];
    return (caster->channels & filter.channels) &&
           (caster->receiver == ANY_MODEL || caster->receiver == filter.model) &&
           !(filter.opaque_only && (polygon->flags & POLYGON_PARTIAL));
}

// Whether a point of a polygon with holes is in one.
bool polygon_has_hole_at(const Tracer *tracer, const Primitive *polygon, Vec3f point);

// The casters that a ray has passed through, so that each counts once.
typedef struct {
    Transmission transmission;
    int first[32], count; // few rays meet more
    Ints rest;
    Arena arena; // of the rest
} PassedCasters;

void pass_caster(const Tracer *tracer, PassedCasters *passed, const Primitive *polygon,
                 Vec3f point);

// ray.simd.c: one ray at a time.
SIMD_DECLARE(bool, ray_clear,
             (const Tracer *tracer, RayFilter filter, Ray ray, Transmission *transmission));
SIMD_DECLARE(RayHit, ray_closest, (const Tracer *tracer, RayFilter filter, Ray ray, bool sky_only));

// pencil.simd.c: rays from one point.
SIMD_DECLARE(void, pencil_closest,
             (const Tracer *tracer, RayFilter filter, const Pencil *pencil, RayHit *hits));

// shaft.simd.c: tiles. These only mark the points behind partial casters.
SIMD_DECLARE(void, shafts_to_points, (const Tracer *tracer, const RayPacket *packets, int count));
SIMD_DECLARE(void, shafts_to_sky, (const Tracer *tracer, const RayPacket *packets, int count));

// fan.simd.c: short rays from tiles.
SIMD_DECLARE(void, fan_distances,
             (const Tracer *tracer, const Fan *fan, float (*distances)[TILE_POINTS]));
