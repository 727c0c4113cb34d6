// The closest hits of many unrelated rays.
//
// A lone ray waits on each step for the last, and the processor cannot guess whether a node or a
// polygon comes next. So a few dozen rays are in flight, sorted after each step into lists by what
// they need. The loops over those lists have no branch to guess, and their turns overlap.
#include "rad/trace/walk.h"

enum { FLIGHTS = 32 };

typedef struct {
    const Polygon *closest;
    Slabs slabs;
    Ray ray;   // its reach shrinks to the closest hit so far
    int index; // among the caller's rays
    int next;  // the node or polygon to visit
    int count;
    Stack stack; // the lowest entry is 0, the root, which here means that nothing is left
} Flight;

static ALWAYS_INLINE void take_off(Flight *flight, const Ray *rays, int index) {
    flight->ray = rays[index];
    flight->slabs = slabs_of_ray(&rays[index]);
    flight->closest = NULL;
    flight->index = index;
    flight->next = 0;
    flight->count = 1;
    flight->stack.children[0] = 0;
    flight->stack.distances[0] = -INFINITY;
}

static ALWAYS_INLINE int visit_node(const Tracer *tracer, Flight *flight) {
    const TreeNode *node = &tracer->nodes[flight->next];
    F8 distances;
    const M8 met = ray_meets_children(&flight->slabs, flight->ray.reach, node, &distances);
    return stack_push_children(tracer, &flight->stack, flight->count, node, met, distances);
}

// Also drops the entries that a hit puts out of reach, so that no later step has to ask.
static ALWAYS_INLINE int visit_polygon(const Tracer *tracer, RayFilter filter, Flight *flight) {
    const Polygon *polygon = &tracer->polygons[-1 - flight->next];
    float distance;
    bool hit = ray_crosses(tracer, polygon, &flight->ray, &distance);
    hit &= distance < flight->ray.reach;
    if ((polygon->flags & POLYGON_HOLES) || !polygon_meets(tracer, polygon, filter))
        hit = hit && ray_is_stopped(tracer, polygon, filter, &flight->ray, distance);
    const float reaches[2] = {flight->ray.reach, distance};
    const Polygon *const closest[2] = {flight->closest, polygon};
    flight->ray.reach = reaches[hit];
    flight->closest = closest[hit];

    Stack *stack = &flight->stack;
    int kept = 0;
    for (int i = 0; i < flight->count; i += TREE_WIDTH) {
        const F8 distances = f8_load(stack->distances + i);
        const unsigned used = (1u << min_int(flight->count - i, TREE_WIDTH)) - 1;
        const unsigned near = m8_bits(f8_lt(distances, f8(reaches[hit])));
        kept =
            stack_push(tracer, stack, kept, near & used, f8_load(stack->children + i), distances);
    }
    return kept;
}

// A flight is written to the end of every list, and counted in one.
typedef struct {
    Flight *at_node[FLIGHTS + 1], *at_polygon[FLIGHTS + 1], *landed[FLIGHTS + 1];
} Queues;

typedef struct {
    int at_node, at_polygon, landed;
} Counts;

static ALWAYS_INLINE void route(Flight *flight, int count, Queues *queues, Counts *counts) {
    flight->count = count - 1;
    const int next = flight->next = (int)flight->stack.children[count - 1];
    queues->at_node[counts->at_node] = flight;
    queues->at_polygon[counts->at_polygon] = flight;
    queues->landed[counts->landed] = flight;
    counts->at_node += next > 0;
    counts->at_polygon += next < 0;
    counts->landed += next == 0;
}

void SIMD_NAME(stream_closest)(const Tracer *tracer, RayFilter filter, const Ray *rays, int count,
                               Hit *hits) {
    Flight flights[FLIGHTS];
    Queues queues;
    Counts counts = {0};
    int started = 0;
    for (; started < min_int(count, FLIGHTS); started++) {
        take_off(&flights[started], rays, started);
        queues.at_node[counts.at_node++] = &flights[started];
    }
    // A list is refilled while it is read, but never faster.
    while (counts.at_node + counts.at_polygon) {
        const int at_node = counts.at_node;
        counts.at_node = 0;
        for (int i = 0; i < at_node; i++) {
            Flight *flight = queues.at_node[i];
            route(flight, visit_node(tracer, flight), &queues, &counts);
        }
        // The rarer steps wait until they make a loop worth starting.
        if (counts.at_node > FLIGHTS / 2)
            continue;
        const int at_polygon = counts.at_polygon;
        counts.at_polygon = 0;
        for (int i = 0; i < at_polygon; i++) {
            Flight *flight = queues.at_polygon[i];
            route(flight, visit_polygon(tracer, filter, flight), &queues, &counts);
        }
        for (int i = 0; i < counts.landed; i++) {
            Flight *flight = queues.landed[i];
            hits[flight->index] = hit_on(flight->closest, &flight->ray, flight->ray.reach);
            if (started < count) {
                take_off(flight, rays, started++);
                queues.at_node[counts.at_node++] = flight;
            }
        }
        counts.landed = 0;
    }
}
