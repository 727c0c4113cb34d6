// Steps that the kernels share, for *.simd.c files: against a box, and against a polygon.
#pragma once

#include "rad/lanes.h"
#include "rad/trace/tracer.h"

// Stands for a rate of 0, so that a slab test meets no 0 times infinity.
#define LEAST_RATE 1e-20f

// A box that moves or grows meets another while each of its six walls is past the opposite one.
// For walls that move at `rates`, with `signs` 1 for a low one and -1 for a high one, this finds
// what turns a gap into a distance, and gates: infinity where that is the distance at which the box
// enters, and minus infinity where it leaves.
static ALWAYS_INLINE void wall_inverses(F8 rates, F8 signs, float *inverses, float *gates) {
    const F8 inwards = f8_mul(rates, signs);
    const M8 enters = f8_lt(inwards, f8(-LEAST_RATE));
    f8_store(inverses, f8_div(signs, f8_select(enters, inwards, f8_max(inwards, f8(LEAST_RATE)))));
    f8_store(gates, f8_select(enters, f8(INFINITY), f8(-INFINITY)));
}

static ALWAYS_INLINE void pass_wall(F8 distances, F8 gates, F8 *enter, F8 *leave) {
    *enter = f8_max(*enter, f8_min(distances, gates));
    *leave = f8_min(*leave, f8_max(distances, gates));
}

// How far eight points are inside one of the planes that lie in lanes, as a polygon's edges do.
static ALWAYS_INLINE F8 depths_in_lane(const float planes[4][POLYGON_EDGES], int lane, V8 points) {
    return f8_add(v8_dot(points, v8(planes[0][lane], planes[1][lane], planes[2][lane])),
                  f8(planes[3][lane]));
}

static ALWAYS_INLINE F8 depths_in_four_lanes(const float planes[4][POLYGON_EDGES], int first,
                                             V8 points) {
    return f8_min(
        f8_min(depths_in_lane(planes, first, points), depths_in_lane(planes, first + 1, points)),
        f8_min(depths_in_lane(planes, first + 2, points),
               depths_in_lane(planes, first + 3, points)));
}

static ALWAYS_INLINE V8 polygon_edge_normals(const Primitive *polygon) {
    return v8_load(polygon->edges[0], polygon->edges[1], polygon->edges[2]);
}

static ALWAYS_INLINE bool finds_hole(const Tracer *tracer, const Primitive *polygon, Ray ray,
                                     float distance) {
    return (polygon->flags & POLYGON_HOLES) &&
           polygon_has_hole_at(tracer, polygon, vec3f_step(ray.origin, ray.direction, distance));
}

// `polygon` is null for a miss.
static ALWAYS_INLINE RayHit hit_on(const Primitive *polygon, const Ray *ray, float distance) {
    if (!polygon)
        return (RayHit){distance, -1, NO_CASTER, false, false};
    return (RayHit){distance, polygon->face, polygon->caster, (polygon->flags & POLYGON_SKY) != 0,
                    vec3f_dot(polygon->normal, ray->direction) > 0};
}
