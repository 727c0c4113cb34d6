// One ray at a time: the plain way, and the way of rays that pass through tinted or switchable
// casters.
#include "rad/trace/walk.h"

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
