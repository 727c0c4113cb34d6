// Traces the leaks. Each hole that holes.c finds gets the shortest path from an entity, through
// the middles of the solid tree's portals and on to the void. That is pulled straight, and the
// place to show the mapper is the narrowest on it within the hole.
#include "bsp/leak.h"

#include "common/base/heap.h"

#include <string.h>

#define FAR 1e6          // beyond any map
#define PROBE_STEP 1.0   // along the path, looking for the narrowest place
#define TAIL_LENGTH 96.0 // of the path past the hole
#define HOLE_MARGIN 32.0 // a hole's portals may stand this far from its narrowest place

// A place that the search has got to.
typedef struct {
    double length;
    Vec3 point;
    int leaf, entity;
    int previous; // the leaf before, or -1
} SearchStep;

typedef struct {
    ARRAY(SearchStep) steps;
    Heap heap; // of those that are still to be taken, the shortest first
} StepQueue;

static void queue_step(Arena *arena, StepQueue *queue, SearchStep step) {
    uint64_t key; // a length is not negative, so its bits order as it does
    memcpy(&key, &step.length, sizeof key);
    heap_push(arena, &queue->heap, key, ARRAY_PUSH(arena, &queue->steps, step));
}

// Dijkstra's search from all the queue's steps at once, on their own side of the holes. Gives
// the step that reached each leaf. The void has no size, and a path through it no length.
static SearchStep *search_paths(const LeafGraph *graph, const bool *is_inside, StepQueue queue) {
    SearchStep *arrivals = NEW_RAW(graph->arena, SearchStep, graph->leaf_count);
    for (int i = 0; i < graph->leaf_count; i++)
        arrivals[i] = (SearchStep){HUGE_VAL, .leaf = -1, .previous = -1};
    while (queue.heap.count) {
        const SearchStep step = queue.steps.at[heap_pop(&queue.heap)];
        if (arrivals[step.leaf].leaf >= 0)
            continue;
        arrivals[step.leaf] = step;
        for (int i = graph->first_passages[step.leaf]; i >= 0; i = graph->passages.at[i].next) {
            const int to = graph->passages.at[i].to;
            const Vec3 centre = graph->portals.at[i / 2].centre;
            const double leg = graph->is_void[step.leaf] ? 0 : vec3_distance(step.point, centre);
            if (is_inside[to] == is_inside[step.leaf] && arrivals[to].leaf < 0 &&
                !graph->is_void[to])
                queue_step(graph->arena, &queue,
                           (SearchStep){step.length + leg, centre, to, step.entity, step.leaf});
        }
    }
    return arrivals;
}

typedef struct {
    double reach;
    Vec3 normal; // of what was hit
} WallHit;

// How far a ray gets from the start of a stretch: to `end` if nothing seals its way.
static WallHit cast(const Node *node, Vec3 origin, Vec3 direction, WallHit start, double end) {
    if (node_is_leaf(node))
        return contents_seal(node->contents) ? start : (WallHit){end};
    const double height = plane_distance(node->plane, origin);
    const double rate = vec3_dot(node->plane.normal, direction);
    const int near = height + rate * start.reach < 0, far = height + rate * end < 0;
    if (near == far)
        return cast(node->children[near], origin, direction, start, end);
    const WallHit middle = {-height / rate, vec3_scale(node->plane.normal, near ? -1 : 1)};
    const WallHit hit = cast(node->children[near], origin, direction, start, middle.reach);
    return hit.reach < middle.reach ? hit
                                    : cast(node->children[far], origin, direction, middle, end);
}

static bool in_sight(SolidTree solid, Vec3 a, Vec3 b) {
    return cast(solid.root, a, vec3_sub(b, a), (WallHit){0}, 1).reach == 1;
}

// The shortest line through a point, along an axis or a diagonal, between walls that face each
// other. Walls that merely meet in a corner do not count.
static double width_at(SolidTree solid, Vec3 point) {
    double width = FAR;
    for (int i = 0; i < 13; i++) { // half of the 26 neighbours in a grid
        const int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
        const Vec3 direction = vec3_unit(vec3(x, y, z));
        const WallHit ahead = cast(solid.root, point, direction, (WallHit){0}, FAR);
        const WallHit behind = cast(solid.root, point, vec3_neg(direction), (WallHit){0}, FAR);
        if (vec3_dot(ahead.normal, behind.normal) < -0.5)
            width = min_double(width, ahead.reach + behind.reach);
    }
    return width;
}

// If half of the six ways from a point lead out, it is in the void, and `out` is set to one of
// them.
static bool is_in_void(SolidTree solid, Vec3 point, Vec3 *out) {
    const Vec3 away = vec3_sub(point, box_centre(solid.bounds));
    int escapes = 0;
    for (int side = 0; side < 6; side++) {
        const Vec3 direction = box_side(solid.bounds, side).normal;
        if (cast(solid.root, point, direction, (WallHit){0}, FAR).reach < FAR)
            continue;
        if (!escapes++ || vec3_dot(direction, away) > vec3_dot(*out, away))
            *out = direction;
    }
    return escapes >= 3;
}

// Appends the way from a point in a leaf back to where the search began, less each corner that can
// be cut.
static void add_way_back(Arena *arena, SolidTree solid, const LeafGraph *graph,
                         const SearchStep *arrivals, int leaf, LeakPath *path) {
    const int start = path->count - 1;
    for (; leaf >= 0 && !graph->is_void[leaf]; leaf = arrivals[leaf].previous)
        ARRAY_PUSH(arena, path, arrivals[leaf].point);
    int kept = start + 1;
    for (int at = start; at < path->count - 1;) {
        int next = path->count - 1;
        while (next > at + 1 && !in_sight(solid, path->at[kept - 1], path->at[next]))
            next--;
        at = next;
        path->at[kept++] = path->at[at];
    }
    path->count = kept;
}

static void reverse(LeakPath path) {
    for (int i = 0, k = path.count - 1; i < k; i++, k--) {
        const Vec3 point = path.at[i];
        path.at[i] = path.at[k];
        path.at[k] = point;
    }
}

double path_length(LeakPath path) {
    double length = 0;
    for (int i = 1; i < path.count; i++)
        length += vec3_distance(path.at[i - 1], path.at[i]);
    return length;
}

// Moves the hole to the last of the path's narrowest places within a box, if it has any, and sets
// how far along that is.
static void find_narrowest(SolidTree solid, Box box, Leak *leak, double *along) {
    double narrowest = FAR, walked = 0;
    for (int i = 0; i + 1 < leak->path.count; i++) {
        const Vec3 from = leak->path.at[i], to = leak->path.at[i + 1];
        const double length = vec3_distance(from, to);
        for (int step = 0; step * PROBE_STEP < length; step++) {
            const Vec3 point = vec3_lerp(from, to, step * PROBE_STEP / length);
            const double width = box_holds(box, point) ? width_at(solid, point) : FAR;
            if (width < FAR && width < narrowest + 0.01) {
                narrowest = min_double(narrowest, width);
                *along = walked + step * PROBE_STEP;
                leak->hole = point;
            }
        }
        walked += length;
    }
}

static void shorten(LeakPath *path, double length) {
    for (int i = 1; i < path->count; i++) {
        const double leg = vec3_distance(path->at[i - 1], path->at[i]);
        if (leg > length) {
            path->at[i] = vec3_lerp(path->at[i - 1], path->at[i], length / leg);
            path->count = i + 1;
        }
        length -= leg;
    }
}

typedef struct {
    SolidTree solid;
    LeafGraph graph;
    const SearchStep *from_entities, *from_void; // by leaf
} LeakSearch;

static double length_through(const LeakSearch *search, int exit) {
    const LeafGraph *graph = &search->graph;
    const Vec3 centre = graph->portals.at[exit / 2].centre;
    const SearchStep *in = &search->from_entities[graph->passages.at[exit ^ 1].to];
    const SearchStep *out = &search->from_void[graph->passages.at[exit].to];
    return in->length + vec3_distance(in->point, centre) + out->length +
           (graph->is_void[graph->passages.at[exit].to] ? 0 : vec3_distance(centre, out->point));
}

static Leak trace_hole(Arena *arena, const LeakSearch *search, const Hole *hole) {
    const LeafGraph *graph = &search->graph;
    int exit = hole->exits.at[0];
    for (int i = 1; i < hole->exits.count; i++)
        if (length_through(search, hole->exits.at[i]) < length_through(search, exit))
            exit = hole->exits.at[i];
    const int inner = graph->passages.at[exit ^ 1].to, outer = graph->passages.at[exit].to;

    Leak leak = {search->from_entities[inner].entity, .hole = graph->portals.at[exit / 2].centre};
    ARRAY_PUSH(arena, &leak.path, leak.hole);
    add_way_back(arena, search->solid, graph, search->from_entities, inner, &leak.path);
    reverse(leak.path);
    double along = path_length(leak.path);
    add_way_back(arena, search->solid, graph, search->from_void, outer, &leak.path);
    find_narrowest(search->solid, box_padded(hole->bounds, HOLE_MARGIN), &leak, &along);
    shorten(&leak.path, along + TAIL_LENGTH);
    return leak;
}

static int holes_then_shortest(const void *a, const void *b, const void *context) {
    (void)context;
    const Leak *first = a, *second = b;
    return first->is_in_void || second->is_in_void
               ? COMPARE(first->is_in_void, second->is_in_void)
               : COMPARE(path_length(first->path), path_length(second->path));
}

// Whether any way leads from these leaves to the void.
static bool any_reached(const SearchStep *from_void, LeafList leaves) {
    for (int i = 0; i < leaves.count; i++)
        if (from_void[leaves.at[i]->number].leaf >= 0)
            return true;
    return false;
}

static SearchStep *search_from_void(const LeafGraph *graph, const bool *is_inside) {
    StepQueue queue = {0};
    for (int i = 0; i < graph->leaf_count; i++)
        if (graph->is_void[i])
            queue_step(graph->arena, &queue, (SearchStep){.leaf = i, .previous = -1});
    return search_paths(graph, is_inside, queue);
}

// Adds a leak for each entity in the void, and returns where the others that leak stand.
static StepQueue sort_occupants(Arena *arena, SolidTree solid, const LeafGraph *graph,
                                const FillRules *rules, Leaks *leaks) {
    const SearchStep *from_void =
        search_from_void(graph, NEW(graph->arena, bool, graph->leaf_count));
    StepQueue starts = {0};
    for (int i = 0; i < rules->occupants.count; i++) {
        const Occupant *occupant = &rules->occupants.at[i];
        LeafList near = {0};
        find_occupied_leaves(graph->arena, solid, rules, occupant, &near);
        if (!occupant->can_leak || !any_reached(from_void, near))
            continue;
        Vec3 out = vec3(0, 0, 1);
        if (is_in_void(solid, occupant->point, &out)) {
            Leak leak = {occupant->entity, .hole = occupant->point, .is_in_void = true};
            ARRAY_PUSH(arena, &leak.path, occupant->point);
            ARRAY_PUSH(arena, &leak.path, vec3_step(occupant->point, out, TAIL_LENGTH));
            ARRAY_PUSH(arena, leaks, leak);
            continue;
        }
        for (int k = 0; k < near.count; k++)
            queue_step(graph->arena, &starts,
                       (SearchStep){0, occupant->point, near.at[k]->number, occupant->entity, -1});
    }
    return starts;
}

Leaks trace_leaks(Worker *worker, SolidTree solid, const FillRules *rules) {
    Arena *arena = &worker->arena, scratch = {0};
    LeakSearch search = {solid, leaf_graph_build(&scratch, worker, solid)};
    Leaks leaks = {0};
    const StepQueue starts = sort_occupants(arena, solid, &search.graph, rules, &leaks);
    Ints occupied = {0};
    for (int i = 0; i < starts.steps.count; i++)
        ARRAY_PUSH(&scratch, &occupied, starts.steps.at[i].leaf);

    const Holes found = find_holes(&search.graph, occupied);
    search.from_entities = search_paths(&search.graph, found.is_inside, starts);
    search.from_void = search_from_void(&search.graph, found.is_inside);
    for (int i = 0; i < found.holes.count; i++) {
        const Leak leak = trace_hole(arena, &search, &found.holes.at[i]);
        ARRAY_PUSH(arena, &leaks, leak);
    }
    sort_stable(&scratch, leaks.at, leaks.count, sizeof(Leak), holes_then_shortest, NULL);
    arena_free(&scratch);
    return leaks;
}
