#include "bsp/leak.h"

#include "bsp/portals.h"
#include "bsp/survey.h"

#define FAR 1e6          // beyond any map
#define PROBE_STEP 1.0   // along the trail, looking for the hole
#define TAIL_LENGTH 96.0 // of the trail past the hole

// One way through a portal.
typedef struct {
    Vec3 centre;
    int to;
    int next; // among the ways out of the same leaf, or -1
} Way;

typedef struct {
    Arena *arena;
    ARRAY(Way) ways;
    int *first_ways; // by leaf
} Graph;

static void add_ways(void *context, const Node *front, const Node *back, Winding portal) {
    Graph *graph = context;
    const Vec3 centre = winding_centroid(portal);
    const int leaves[2] = {front->number, back->number};
    for (int k = 0; k < 2; k++) {
        const Way way = {centre, leaves[!k], graph->first_ways[leaves[k]]};
        graph->first_ways[leaves[k]] = ARRAY_PUSH(graph->arena, &graph->ways, way);
    }
}

// A place that the search has got to.
typedef struct {
    double length;
    Vec3 point;
    int leaf, entity;
    int previous; // the leaf before, or -1
} Step;

typedef ARRAY(Step) Heap;

static void heap_push(Arena *arena, Heap *heap, Step step) {
    int i = ARRAY_PUSH(arena, heap, step);
    for (; i > 0 && heap->at[(i - 1) / 2].length > step.length; i = (i - 1) / 2)
        heap->at[i] = heap->at[(i - 1) / 2];
    heap->at[i] = step;
}

static Step heap_pop(Heap *heap) {
    const Step first = heap->at[0], last = heap->at[--heap->count];
    int i = 0;
    for (int child = 1; child < heap->count; i = child, child = 2 * i + 1) {
        child += child + 1 < heap->count && heap->at[child + 1].length < heap->at[child].length;
        if (heap->at[child].length >= last.length)
            break;
        heap->at[i] = heap->at[child];
    }
    heap->at[i] = last;
    return first;
}

static bool is_outer(Tree survey, int leaf) {
    for (int wall = 0; wall < SURVEY_WALLS; wall++)
        if (survey_outer_leaf(survey, wall)->number == leaf)
            return true;
    return false;
}

// Dijkstra's search from all the seeds at once. Sets the trail, from the void backwards.
static int find_way_out(Worker *worker, Arena *scratch, Tree survey, const FillRules *rules,
                        Trail *backwards) {
    const int leaf_count = number_open_leaves(scratch, survey.root).count;
    Graph graph = {.arena = scratch, .first_ways = NEW_RAW(scratch, int, leaf_count)};
    for (int i = 0; i < leaf_count; i++)
        graph.first_ways[i] = -1;
    portals_find(worker, survey, &(PortalSearch){.visit = add_ways, .context = &graph});

    Heap heap = {0};
    for (int i = 0; i < rules->seeds.count; i++) {
        const Seed *seed = &rules->seeds.at[i];
        Nodes near = {0};
        if (seed->can_leak)
            open_leaves_near(scratch, survey.root, seed->point, rules->reach, &near);
        for (int k = 0; k < near.count; k++)
            heap_push(scratch, &heap, (Step){0, seed->point, near.at[k]->number, seed->entity, -1});
    }
    Step *arrivals = NEW(scratch, Step, leaf_count); // entity 0 marks a leaf not yet reached
    Step step = {.leaf = -1};
    while (heap.count && (step.leaf < 0 || !is_outer(survey, step.leaf))) {
        step = heap_pop(&heap);
        if (arrivals[step.leaf].entity)
            continue;
        arrivals[step.leaf] = step;
        for (int i = graph.first_ways[step.leaf]; i >= 0; i = graph.ways.at[i].next) {
            const Way *way = &graph.ways.at[i];
            const double length = step.length + vec3_distance(step.point, way->centre);
            heap_push(scratch, &heap, (Step){length, way->centre, way->to, step.entity, step.leaf});
        }
    }
    for (int leaf = step.leaf; leaf >= 0; leaf = arrivals[leaf].previous)
        ARRAY_PUSH(scratch, backwards, arrivals[leaf].point);
    return step.entity;
}

typedef struct {
    double reach;
    Vec3 normal; // of what was hit
} Hit;

// How far a ray gets from the start of a stretch: to `end` if nothing seals its way.
static Hit cast(const Node *node, Vec3 origin, Vec3 direction, Hit start, double end) {
    if (node_is_leaf(node))
        return matter_seals(node->matter) ? start : (Hit){end};
    const double height = plane_distance(node->plane, origin);
    const double rate = vec3_dot(node->plane.normal, direction);
    const int near = height + rate * start.reach < 0, far = height + rate * end < 0;
    if (near == far)
        return cast(node->children[near], origin, direction, start, end);
    const Hit middle = {-height / rate, vec3_scale(node->plane.normal, near ? -1 : 1)};
    const Hit hit = cast(node->children[near], origin, direction, start, middle.reach);
    return hit.reach < middle.reach ? hit
                                    : cast(node->children[far], origin, direction, middle, end);
}

static bool in_sight(Tree survey, Vec3 a, Vec3 b) {
    return cast(survey.root, a, vec3_sub(b, a), (Hit){0}, 1).reach == 1;
}

// Turns the trail round, and leaves out each corner that can be cut.
static Trail straighten(Arena *arena, Tree survey, Trail backwards) {
    Trail trail = {NEW_RAW(arena, Vec3, backwards.count), 0, backwards.count};
    for (int at = backwards.count - 1; at >= 0;) {
        trail.at[trail.count++] = backwards.at[at];
        int next = 0;
        while (next < at - 1 && !in_sight(survey, backwards.at[at], backwards.at[next]))
            next++;
        at = at ? next : -1;
    }
    return trail;
}

// The shortest line through a point, along an axis or a diagonal, between walls that face each
// other. Walls that merely meet in a corner do not count.
static double width_at(Tree survey, Vec3 point) {
    double width = FAR;
    for (int i = 0; i < 13; i++) { // half of the 26 neighbours in a grid
        const int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1;
        const Vec3 direction = vec3_unit(vec3(x, y, z));
        const Hit ahead = cast(survey.root, point, direction, (Hit){0}, FAR);
        const Hit behind = cast(survey.root, point, vec3_neg(direction), (Hit){0}, FAR);
        if (vec3_dot(ahead.normal, behind.normal) < -0.5)
            width = min_double(width, ahead.reach + behind.reach);
    }
    return width;
}

// Whether half of the six ways from a point lead out.
static bool is_in_void(Tree survey, Vec3 point) {
    int escapes = 0;
    for (int i = 0; i < 6; i++) {
        const Vec3 direction = vec3_scale(plane_across(i / 2, 0).normal, i % 2 ? 1 : -1);
        escapes += cast(survey.root, point, direction, (Hit){0}, FAR).reach == FAR;
    }
    return escapes >= 3;
}

// Sets the hole to the last of the trail's narrowest places, and returns how far along that is.
static double find_hole(Tree survey, Leak *leak) {
    double narrowest = FAR, along = 0, walked = 0;
    leak->hole = leak->trail.at[0];
    for (int i = 0; i + 1 < leak->trail.count; i++) {
        const Vec3 from = leak->trail.at[i], to = leak->trail.at[i + 1];
        const double length = vec3_distance(from, to);
        for (int step = 0; step * PROBE_STEP < length; step++) {
            const Vec3 point = vec3_lerp(from, to, step * PROBE_STEP / length);
            const double width = width_at(survey, point);
            if (width < FAR && width < narrowest + 0.01) {
                narrowest = min_double(narrowest, width);
                along = walked + step * PROBE_STEP;
                leak->hole = point;
            }
        }
        walked += length;
    }
    return along;
}

static void shorten(Trail *trail, double length) {
    for (int i = 1; i < trail->count; i++) {
        const double leg = vec3_distance(trail->at[i - 1], trail->at[i]);
        if (leg > length) {
            trail->at[i] = vec3_lerp(trail->at[i - 1], trail->at[i], length / leg);
            trail->count = i + 1;
        }
        length -= leg;
    }
}

Leak leak_trace(Worker *worker, Tree survey, const FillRules *rules) {
    Arena *arena = &worker->arena, scratch = {0};
    Trail backwards = {0};
    Leak leak = {.entity = find_way_out(worker, &scratch, survey, rules, &backwards)};
    leak.trail = straighten(arena, survey, backwards);
    arena_free(&scratch);
    const Vec3 start = leak.trail.at[0];
    if (leak.trail.count == 1) // beyond every brush: point away from them
        ARRAY_PUSH(arena, &leak.trail,
                   vec3_step(start, vec3_unit(vec3_sub(start, box_centre(survey.bounds))), FAR));
    leak.is_in_void = is_in_void(survey, start);
    leak.hole = start;
    shorten(&leak.trail, (leak.is_in_void ? 0 : find_hole(survey, &leak)) + TAIL_LENGTH);
    return leak;
}
