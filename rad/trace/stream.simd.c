// The closest hits of many unrelated rays.
//
// A lone ray waits on each step for the last, and the processor cannot guess whether a node or a
// polygon comes next. So a few dozen rays are in flight, sorted after each step into lists by what
// they need. The loops over those lists have no branch to guess, and their turns overlap.
#include "rad/trace/walk.h"

enum { STREAM_WIDTH = 32 };

typedef struct {
    const Primitive *closest;
    Slabs slabs;
    Ray ray;   // its reach shrinks to the closest hit so far
    int index; // among the caller's rays
    int next;  // the node or polygon to visit
    int count;
    BvhStack stack; // the lowest entry is 0, the root, which here means that nothing is left
} StreamSlot;

static ALWAYS_INLINE void start_ray(StreamSlot *slot, const Ray *rays, int index) {
    slot->ray = rays[index];
    slot->slabs = slabs_of_ray(&rays[index]);
    slot->closest = NULL;
    slot->index = index;
    slot->next = 0;
    slot->count = 1;
    slot->stack.children[0] = 0;
    slot->stack.distances[0] = -INFINITY;
}

static ALWAYS_INLINE int visit_node(const Tracer *tracer, StreamSlot *slot) {
    const BvhNode *node = &tracer->nodes[slot->next];
    F8 distances;
    const M8 met = ray_meets_children(&slot->slabs, slot->ray.reach, node, &distances);
    return stack_push_children(tracer, &slot->stack, slot->count, node, met, distances);
}

// Also drops the entries that a hit puts out of reach, so that no later step has to ask.
static ALWAYS_INLINE int visit_polygon(const Tracer *tracer, RayFilter filter, StreamSlot *slot) {
    const Primitive *polygon = &tracer->polygons[-1 - slot->next];
    float distance;
    bool hit = ray_crosses(tracer, polygon, &slot->ray, &distance);
    hit &= distance < slot->ray.reach;
    if ((polygon->flags & POLYGON_HOLES) || !polygon_meets(tracer, polygon, filter))
        hit = hit && ray_is_stopped(tracer, polygon, filter, &slot->ray, distance);
    const float reaches[2] = {slot->ray.reach, distance};
    const Primitive *const closest[2] = {slot->closest, polygon};
    slot->ray.reach = reaches[hit];
    slot->closest = closest[hit];

    BvhStack *stack = &slot->stack;
    int kept = 0;
    for (int i = 0; i < slot->count; i += BVH_WIDTH) {
        const F8 distances = f8_load(stack->distances + i);
        const unsigned used = (1u << min_int(slot->count - i, BVH_WIDTH)) - 1;
        const unsigned near = m8_bits(f8_lt(distances, f8(reaches[hit])));
        kept =
            stack_push(tracer, stack, kept, near & used, f8_load(stack->children + i), distances);
    }
    return kept;
}

// A ray is written to the end of every list, and counted in one.
typedef struct {
    StreamSlot *at_node[STREAM_WIDTH + 1], *at_polygon[STREAM_WIDTH + 1],
        *finished[STREAM_WIDTH + 1];
} StreamQueues;

typedef struct {
    int at_node, at_polygon, finished;
} QueueLengths;

static ALWAYS_INLINE void route(StreamSlot *slot, int count, StreamQueues *queues,
                                QueueLengths *lengths) {
    slot->count = count - 1;
    const int next = slot->next = (int)slot->stack.children[count - 1];
    queues->at_node[lengths->at_node] = slot;
    queues->at_polygon[lengths->at_polygon] = slot;
    queues->finished[lengths->finished] = slot;
    lengths->at_node += next > 0;
    lengths->at_polygon += next < 0;
    lengths->finished += next == 0;
}

void SIMD_NAME(stream_closest)(const Tracer *tracer, RayFilter filter, const Ray *rays, int count,
                               RayHit *hits) {
    StreamSlot slots[STREAM_WIDTH];
    StreamQueues queues;
    QueueLengths lengths = {0};
    int started = 0;
    for (; started < min_int(count, STREAM_WIDTH); started++) {
        start_ray(&slots[started], rays, started);
        queues.at_node[lengths.at_node++] = &slots[started];
    }
    // A list is refilled while it is read, but never faster.
    while (lengths.at_node + lengths.at_polygon) {
        const int at_node = lengths.at_node;
        lengths.at_node = 0;
        for (int i = 0; i < at_node; i++) {
            StreamSlot *slot = queues.at_node[i];
            route(slot, visit_node(tracer, slot), &queues, &lengths);
        }
        // The rarer steps wait until they make a loop worth starting.
        if (lengths.at_node > STREAM_WIDTH / 2)
            continue;
        const int at_polygon = lengths.at_polygon;
        lengths.at_polygon = 0;
        for (int i = 0; i < at_polygon; i++) {
            StreamSlot *slot = queues.at_polygon[i];
            route(slot, visit_polygon(tracer, filter, slot), &queues, &lengths);
        }
        for (int i = 0; i < lengths.finished; i++) {
            StreamSlot *slot = queues.finished[i];
            hits[slot->index] = hit_on(slot->closest, &slot->ray, slot->ray.reach);
            if (started < count) {
                start_ray(slot, rays, started++);
                queues.at_node[lengths.at_node++] = slot;
            }
        }
        lengths.finished = 0;
    }
}
