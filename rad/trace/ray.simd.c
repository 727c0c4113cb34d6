// One ray at a time: the plain way, and the way of rays that pass through tinted or switchable
// casters.
#include "rad/trace/walk.h"

// Entries as a node's `children` has them, each with the distance at which its box begins.
typedef struct {
    float children[BVH_STACK_SIZE];
    float distances[BVH_STACK_SIZE];
} BvhStack;

// Appends the children that were met, and returns the new count. The nearest goes on top, without a
// branch. Sorting the rest gains nothing.
static ALWAYS_INLINE int stack_push_children(const Tracer *tracer, BvhStack *stack, int count,
                                             const BvhNode *node, M8 met, F8 distances) {
    const F8 keys = f8_select(met, distances, f8(INFINITY));
    const float least = f8_least(keys);
    const unsigned mask = m8_bits(met);
    const int nearest = lowest_bit(m8_bits(f8_eq(keys, f8(least))) | 1u << (BVH_WIDTH - 1));
    const unsigned rest = mask & ~(1u << nearest);
    const int32_t *packing = tracer->packings[rest].lanes;
    f8_store(stack->children + count, f8_shuffle(f8_load(node->children), packing));
    f8_store(stack->distances + count, f8_shuffle(distances, packing));
    count += count_bits(rest);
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
    return polygon_meets(tracer, polygon, filter) && !finds_hole(tracer, polygon, *ray, distance);
}

typedef struct {
    const Tracer *tracer;
    const BvhNode *nodes;
    RayFilter filter;
    Ray ray;
    Slabs slabs;
    int count;
    BvhStack stack;
} Traversal;

static void traversal_start(Traversal *walk, const Tracer *tracer, const BvhNode *nodes,
                            RayFilter filter, Ray ray) {
    walk->tracer = tracer;
    walk->nodes = nodes;
    walk->filter = filter;
    walk->ray = ray;
    walk->slabs = slabs_of_ray(&ray);
    walk->stack.children[0] = walk->stack.distances[0] = 0;
    walk->count = 1;
}

// Another polygon that the ray meets within its reach, in no exact order, or null.
static const Primitive *traversal_next(Traversal *walk, float *distance) {
    while (walk->count--) {
        const int child = (int)walk->stack.children[walk->count];
        if (walk->stack.distances[walk->count] > walk->ray.reach)
            continue;
        if (child >= 0) {
            const BvhNode *node = &walk->nodes[child];
            F8 distances;
            const M8 met = ray_meets_children(&walk->slabs, walk->ray.reach, node, &distances);
            walk->count =
                stack_push_children(walk->tracer, &walk->stack, walk->count, node, met, distances);
            continue;
        }
        const Primitive *polygon = &walk->tracer->polygons[-1 - child];
        if (ray_crosses(walk->tracer, polygon, &walk->ray, distance) &&
            *distance < walk->ray.reach &&
            ray_is_stopped(walk->tracer, polygon, walk->filter, &walk->ray, *distance))
            return polygon;
    }
    return NULL;
}

bool SIMD_NAME(ray_clear)(const Tracer *tracer, RayFilter filter, Ray ray,
                          Transmission *transmission) {
    Traversal walk;
    traversal_start(&walk, tracer, tracer->nodes, filter, ray);
    const Vec3f end = vec3f_step(ray.origin, ray.direction, ray.reach);
    PassedCasters passed; // its first casters are left unset, for speed
    passed.transmission = (Transmission){.tint = grey(1)};
    passed.count = 0;
    passed.rest = (Ints){0};
    passed.arena = (Arena){0};
    bool is_clear = true;
    float distance;
    for (const Primitive *polygon; is_clear && (polygon = traversal_next(&walk, &distance));) {
        if (fabsf(vec3f_dot(polygon->normal, end) - polygon->dist) <= tracer->epsilon)
            continue;
        is_clear = transmission && (polygon->flags & POLYGON_PARTIAL);
        if (is_clear)
            pass_caster(tracer, &passed, polygon, vec3f_step(ray.origin, ray.direction, distance));
    }
    if (passed.rest.count)
        arena_free(&passed.arena);
    if (is_clear && transmission)
        *transmission = passed.transmission;
    return is_clear;
}

RayHit SIMD_NAME(ray_closest)(const Tracer *tracer, RayFilter filter, Ray ray, bool sky_only) {
    Traversal walk;
    traversal_start(&walk, tracer, sky_only ? tracer->sky_nodes : tracer->nodes, filter, ray);
    const Primitive *closest = NULL;
    float distance;
    for (const Primitive *polygon; (polygon = traversal_next(&walk, &distance));) {
        closest = polygon;
        walk.ray.reach = distance;
    }
    return hit_on(closest, &ray, walk.ray.reach);
}
