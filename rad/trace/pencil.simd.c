// The closest hits of rays from one point.
//
// Most of the nodes that a ray visits are those around its origin. So a pencil walks the tree once,
// with a mask of the rays that have come each way, and what depends on the origin alone is done
// once for them all: the order of the children, and the planes through it that bound a polygon.
#include "rad/trace/walk.h"

typedef struct {
    int node;
    uint32_t rays;
    float gap; // from the origin to its box
} PencilEntry;

typedef struct {
    const Tracer *tracer;
    RayFilter filter;
    const Pencil *pencil;
    float inverses[3][PENCIL_RAYS]; // of each part of the directions
    float spans[3][PENCIL_RAYS];    // the same without their signs
    float reaches[PENCIL_RAYS];     // they shrink to the closest hits so far
    const Primitive *closest[PENCIL_RAYS];
    int count;
    PencilEntry stack[BVH_STACK_SIZE];
} PencilWalk;

// A node's children, as seen from the origin.
typedef struct {
    V8 centres, halves;
} ChildBoxes;

static ALWAYS_INLINE void walk_start(PencilWalk *walk) {
    const Pencil *pencil = walk->pencil;
    const float *const rates[3] = {pencil->x, pencil->y, pencil->z};
    for (int i = 0; i < pencil->count; i += 8)
        for (int axis = 0; axis < 3; axis++) {
            const F8 rate = f8_load(rates[axis] + i);
            const F8 span = f8_div(f8(1), f8_max(f8_abs(rate), f8(LEAST_RATE)));
            f8_store(walk->spans[axis] + i, span);
            f8_store(walk->inverses[axis] + i, f8_select(f8_lt(rate, f8(0)), f8_neg(span), span));
        }
    for (int i = 0; i < PENCIL_RAYS; i++) {
        walk->reaches[i] = pencil->reach;
        walk->closest[i] = NULL;
    }
    walk->stack[0] = (PencilEntry){0, (uint32_t)first_bits(pencil->count), 0};
    walk->count = 1;
}

static ALWAYS_INLINE uint32_t rays_reaching(const PencilWalk *walk, float gap) {
    const float *reaches = walk->reaches;
    _Static_assert(PENCIL_RAYS == 32, "a mask is four rows of lanes");
    return m8_bits(f8_ge(f8_load(reaches), f8(gap))) |
           m8_bits(f8_ge(f8_load(reaches + 8), f8(gap))) << 8 |
           m8_bits(f8_ge(f8_load(reaches + 16), f8(gap))) << 16 |
           m8_bits(f8_ge(f8_load(reaches + 24), f8(gap))) << 24;
}

static ALWAYS_INLINE ChildBoxes child_boxes(const BvhNode *node, Vec3f origin) {
    const V8 mins = v8_load(node->bounds[0], node->bounds[1], node->bounds[2]);
    const V8 maxs = v8_load(node->bounds[3], node->bounds[4], node->bounds[5]);
    const V8 halves = v8_scale(v8_sub(maxs, mins), f8(0.5f));
    return (ChildBoxes){v8_add(v8_sub(mins, v8_of(origin)), halves), halves};
}

static ALWAYS_INLINE V8 times_ray(V8 a, const float *parts) {
    return (V8){f8_mul(a.x, f8(parts[0])), f8_mul(a.y, f8(parts[PENCIL_RAYS])),
                f8_mul(a.z, f8(parts[2 * PENCIL_RAYS]))};
}

// For each child, those of `rays` that meet it.
static ALWAYS_INLINE U8 rays_meeting(const PencilWalk *walk, ChildBoxes boxes, uint32_t rays) {
    U8 met = u8(0);
    for (; rays; rays &= rays - 1) {
        const unsigned i = (unsigned)lowest_bit(rays);
        const V8 middle = times_ray(boxes.centres, (const float *)walk->inverses + i);
        const V8 half = times_ray(boxes.halves, (const float *)walk->spans + i);
        const V8 in = v8_sub(middle, half), out = v8_add(middle, half);
        const F8 enter = f8_max(f8_max(in.x, in.y), f8_max(in.z, f8(0)));
        const F8 leave = f8_min(f8_min(out.x, out.y), f8_min(out.z, f8(walk->reaches[i])));
        met = u8_or_if(met, f8_le(enter, leave), u8(rays & -rays));
    }
    return met;
}

static ALWAYS_INLINE void visit_polygon(PencilWalk *walk, const Primitive *polygon, uint32_t rays) {
    const Tracer *tracer = walk->tracer;
    const Pencil *pencil = walk->pencil;
    const float height = vec3f_dot(polygon->normal, pencil->origin) - polygon->dist;
    const float facing = polygon->flags & POLYGON_ONE_SIDED ? height : fabsf(height);
    if (facing <= tracer->epsilon || !polygon_meets(tracer, polygon, walk->filter))
        return;
    // Its product with a direction is one over the distance to the plane.
    const Vec3f nearness = vec3f_scale(polygon->normal, -1 / height);
    const V8 normals = polygon_edge_normals(polygon);
    const F8 within = f8_add(v8_dot(normals, v8_of(pencil->origin)), f8_load(polygon->edges[3]));
    const V8 sides = v8_add(normals, v8_scale(v8_of(nearness), within));
    for (; rays; rays &= rays - 1) {
        const int i = lowest_bit(rays);
        const Vec3f direction = pencil_ray(pencil, i).direction;
        const float distance = 1 / vec3f_dot(nearness, direction);
        const bool crosses = m8_all(f8_ge(v8_dot(sides, v8_of(direction)), f8(0))) &
                             (distance > 0) & (distance < walk->reaches[i]);
        if (crosses && !finds_hole(tracer, polygon, pencil_ray(pencil, i), distance)) {
            walk->reaches[i] = distance;
            walk->closest[i] = polygon;
        }
    }
}

// With the nearest on top. Each goes above as many as are further, so the sort has no branch.
static ALWAYS_INLINE void push_nodes(PencilWalk *walk, const BvhNode *node, ChildBoxes boxes,
                                     unsigned lanes, const uint32_t *rays) {
    const V8 out = v8_sub(v8_abs(boxes.centres), boxes.halves);
    const F8 all = v8_length(v8_max(out, v8(0, 0, 0)));
    float gaps[BVH_WIDTH];
    f8_store(gaps, all);
    PencilEntry *top = walk->stack + walk->count;
    walk->count += count_bits(lanes);
    for (unsigned left = lanes; left; left &= left - 1) {
        const int lane = lowest_bit(left);
        const F8 gap = f8(gaps[lane]);
        const unsigned further = m8_bits(f8_gt(all, gap)) | (m8_bits(f8_eq(all, gap)) & ~left);
        top[count_bits(further & lanes)] =
            (PencilEntry){(int)node->children[lane], rays[lane], gaps[lane]};
    }
}

static ALWAYS_INLINE void visit_node(PencilWalk *walk, const BvhNode *node, uint32_t rays) {
    const ChildBoxes boxes = child_boxes(node, walk->pencil->origin);
    const U8 met = rays_meeting(walk, boxes, rays);
    uint32_t rays_of[BVH_WIDTH];
    u8_store(rays_of, met);
    const unsigned lanes = ~m8_bits(u8_is_zero(met)) & 0xff;
    const unsigned polygons = m8_bits(f8_lt(f8_load(node->children), f8(0)));
    if (lanes & ~polygons)
        push_nodes(walk, node, boxes, lanes & ~polygons, rays_of);
    for (unsigned left = lanes & polygons; left; left &= left - 1) {
        const int lane = lowest_bit(left);
        visit_polygon(walk, &walk->tracer->polygons[-1 - (int)node->children[lane]], rays_of[lane]);
    }
}

void SIMD_NAME(pencil_closest)(const Tracer *tracer, RayFilter filter, const Pencil *pencil,
                               RayHit *hits) {
    PencilWalk walk;
    walk.tracer = tracer;
    walk.filter = filter;
    walk.pencil = pencil;
    walk_start(&walk);
    while (walk.count) {
        const PencilEntry entry = walk.stack[--walk.count];
        const uint32_t rays = entry.rays & rays_reaching(&walk, entry.gap);
        if (rays)
            visit_node(&walk, &tracer->nodes[entry.node], rays);
    }
    for (int i = 0; i < pencil->count; i++) {
        const Ray ray = pencil_ray(pencil, i);
        hits[i] = hit_on(walk.closest[i], &ray, walk.reaches[i]);
    }
}
