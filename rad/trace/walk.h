// Steps that the kernels share, for *.simd.c files: a ray against a node, a ray against a polygon,
// and the stack of what a walk has yet to visit.
#pragma once

#include "rad/lanes.h"
#include "rad/trace/tracer.h"

// Stands for a rate of 0, so that a slab test meets no 0 times infinity.
#define LEAST_RATE 1e-20f

// Entries as a node's `children` has them, each with the distance at which its box begins.
typedef struct {
    float children[BVH_STACK_SIZE];
    float distances[BVH_STACK_SIZE];
} BvhStack;

// Appends the lanes of `mask`, and returns the new count.
static ALWAYS_INLINE int stack_push(const Tracer *tracer, BvhStack *stack, int count, unsigned mask,
                                    F8 children, F8 distances) {
    f8_store(stack->children + count, f8_shuffle(children, tracer->packings[mask].lanes));
    f8_store(stack->distances + count, f8_shuffle(distances, tracer->packings[mask].lanes));
    return count + count_bits(mask);
}

// The same with the nearest on top, and without a branch. Sorting the rest gains nothing.
static ALWAYS_INLINE int stack_push_children(const Tracer *tracer, BvhStack *stack, int count,
                                             const BvhNode *node, M8 met, F8 distances) {
    const F8 keys = f8_select(met, distances, f8(INFINITY));
    const float least = f8_least(keys);
    const unsigned mask = m8_bits(met);
    const int nearest = lowest_bit(m8_bits(f8_eq(keys, f8(least))) | 1u << (BVH_WIDTH - 1));
    count = stack_push(tracer, stack, count, mask & ~(1u << nearest), f8_load(node->children),
                       distances);
    stack->children[count] = node->children[nearest];
    stack->distances[count] = least;
    return count + (mask != 0);
}

// A ray, ready for boxes.
typedef struct {
    Vec3f origin, inverse; // of each part of the direction
    int entry_rows[3], exit_rows[3];
} Slabs;

static ALWAYS_INLINE Slabs slabs_of_ray(const Ray *ray) {
    Slabs slabs = {.origin = ray->origin};
    for (int axis = 0; axis < 3; axis++) {
        const float rate = ray->direction.v[axis];
        const int backwards = rate < 0;
        slabs.inverse.v[axis] = 1 / (fabsf(rate) > LEAST_RATE ? rate
                                     : backwards              ? -LEAST_RATE
                                                              : LEAST_RATE);
        slabs.entry_rows[axis] = (axis + 3 * backwards) * BVH_WIDTH;
        slabs.exit_rows[axis] = (axis + 3 - 3 * backwards) * BVH_WIDTH;
    }
    return slabs;
}

static ALWAYS_INLINE F8 slab_distance(const BvhNode *node, int row, float origin, float inverse) {
    return f8_mul(f8_sub(f8_load((const float *)node + row), f8(origin)), f8(inverse));
}

static ALWAYS_INLINE M8 ray_meets_children(const Slabs *slabs, float reach, const BvhNode *node,
                                           F8 *distances) {
    const Vec3f *from = &slabs->origin, *inverse = &slabs->inverse;
    const F8 enter =
        f8_max(f8_max(slab_distance(node, slabs->entry_rows[0], from->x, inverse->x),
                      slab_distance(node, slabs->entry_rows[1], from->y, inverse->y)),
               f8_max(slab_distance(node, slabs->entry_rows[2], from->z, inverse->z), f8(0)));
    const F8 leave =
        f8_min(f8_min(slab_distance(node, slabs->exit_rows[0], from->x, inverse->x),
                      slab_distance(node, slabs->exit_rows[1], from->y, inverse->y)),
               f8_min(slab_distance(node, slabs->exit_rows[2], from->z, inverse->z), f8(reach)));
    *distances = enter;
    return f8_le(enter, leave);
}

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

// Whether a ray that starts off a polygon's plane crosses it within its edges, and how far along.
// The ray's reach, its filter and any holes are the caller's to test.
static ALWAYS_INLINE bool ray_crosses(const Tracer *tracer, const Primitive *polygon,
                                      const Ray *ray, float *distance) {
    const float height = vec3f_dot(polygon->normal, ray->origin) - polygon->dist;
    *distance = -height / vec3f_dot(polygon->normal, ray->direction);
    const Vec3f point = vec3f_step(ray->origin, ray->direction, *distance);
    const F8 within =
        f8_add(v8_dot(polygon_edge_normals(polygon), v8_of(point)), f8_load(polygon->edges[3]));
    const bool facing = (height > tracer->epsilon) |
                        ((height < -tracer->epsilon) & !(polygon->flags & POLYGON_ONE_SIDED));
    return facing & (*distance > 0) & m8_all(f8_ge(within, f8(0)));
}

static ALWAYS_INLINE bool ray_is_stopped(const Tracer *tracer, const Primitive *polygon,
                                         RayFilter filter, const Ray *ray, float distance) {
    return polygon_meets(tracer, polygon, filter) &&
           !((polygon->flags & POLYGON_HOLES) &&
             polygon_has_hole_at(tracer, polygon,
                                 vec3f_step(ray->origin, ray->direction, distance)));
}

// `polygon` is null for a miss.
static ALWAYS_INLINE RayHit hit_on(const Primitive *polygon, const Ray *ray, float distance) {
    if (!polygon)
        return (RayHit){distance, -1, NO_CASTER, false, false};
    return (RayHit){distance, polygon->face, polygon->caster, (polygon->flags & POLYGON_SKY) != 0,
                    vec3f_dot(polygon->normal, ray->direction) > 0};
}
