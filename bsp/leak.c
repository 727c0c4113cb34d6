// Traces a leak: the shortest path from an entity to the void through the middles of the solid
// tree's portals, pulled straight. The hole is taken to be the narrowest place on it.
#include "bsp/bsp.h"

#define FAR 1e6          // beyond any map
#define PROBE_STEP 1.0   // along the path, looking for the hole
#define TAIL_LENGTH 96.0 // of the path past the hole

// One way through a portal.
typedef struct {
    Vec3 centre;
    int to;
    int next; // among the passages out of the same leaf, or -1
} Passage;

typedef struct {
    Arena *arena;
    ARRAY(Passage) passages;
    int *first_passages; // by leaf
} LeafGraph;

static void add_passages(void *context, Worker *worker, const TreePortal *portal) {
    (void)worker;
    const Node *front = portal->leaves[0], *back = portal->leaves[1];
    LeafGraph *graph = context;
    const Vec3 centre = winding_centroid(portal->winding);
    const int leaves[2] = {front->number, back->number};
    for (int k = 0; k < 2; k++) {
        const Passage passage = {centre, leaves[!k], graph->first_passages[leaves[k]]};
        graph->first_passages[leaves[k]] = ARRAY_PUSH(graph->arena, &graph->passages, passage);
    }
}

// A place that the search has got to.
typedef struct {
    double length;
    Vec3 point;
    int leaf, entity;
    int previous; // the leaf before, or -1
} SearchStep;

typedef ARRAY(SearchStep) StepHeap;

static void heap_push(Arena *arena, StepHeap *heap, SearchStep step) {
    int i = ARRAY_PUSH(arena, heap, step);
    for (; i > 0 && heap->at[(i - 1) / 2].length > step.length; i = (i - 1) / 2)
        heap->at[i] = heap->at[(i - 1) / 2];
    heap->at[i] = step;
}

static SearchStep heap_pop(StepHeap *heap) {
    const SearchStep first = heap->at[0], last = heap->at[--heap->count];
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

static bool is_outer(Tree solid, int leaf) {
    for (int wall = 0; wall < OUTER_WALLS; wall++)
        if (outer_leaf(solid, wall)->number == leaf)
            return true;
    return false;
}

// Dijkstra's search from all the occupants at once. Sets the path, from the void backwards, and
// returns the entity at its end.
static int shortest_path(Worker *worker, Arena *scratch, Tree solid, const FillRules *rules,
                         LeakPath *backwards) {
    const int leaf_count = number_open_leaves(scratch, solid.root).count;
    LeafGraph graph = {.arena = scratch, .first_passages = NEW_RAW(scratch, int, leaf_count)};
    for (int i = 0; i < leaf_count; i++)
        graph.first_passages[i] = -1;
    tree_portalise(worker, solid,
                   &(PortalSearch){BETWEEN_OPEN_LEAVES, PORTAL_EPSILON, .visit = add_passages,
                                   .context = &graph});

    StepHeap heap = {0};
    for (int i = 0; i < rules->occupants.count; i++) {
        const Occupant *occupant = &rules->occupants.at[i];
        LeafList near = {0};
        if (occupant->can_leak)
            open_leaves_near(scratch, solid.root, occupant->point, rules->reach, &near);
        for (int k = 0; k < near.count; k++)
            heap_push(scratch, &heap,
                      (SearchStep){0, occupant->point, near.at[k]->number, occupant->entity, -1});
    }
    SearchStep *arrivals =
        NEW(scratch, SearchStep, leaf_count); // entity 0 marks a leaf not yet reached
    SearchStep step = {.leaf = -1};
    while (heap.count && (step.leaf < 0 || !is_outer(solid, step.leaf))) {
        step = heap_pop(&heap);
        if (arrivals[step.leaf].entity)
            continue;
        arrivals[step.leaf] = step;
        for (int i = graph.first_passages[step.leaf]; i >= 0; i = graph.passages.at[i].next) {
            const Passage *passage = &graph.passages.at[i];
            const double length = step.length + vec3_distance(step.point, passage->centre);
            heap_push(scratch, &heap,
                      (SearchStep){length, passage->centre, passage->to, step.entity, step.leaf});
        }
    }
    for (int leaf = step.leaf; leaf >= 0; leaf = arrivals[leaf].previous)
        ARRAY_PUSH(scratch, backwards, arrivals[leaf].point);
    return step.entity;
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

static bool in_sight(Tree solid, Vec3 a, Vec3 b) {
    return cast(solid.root, a, vec3_sub(b, a), (WallHit){0}, 1).reach == 1;
}

// Turns the path round, and leaves out each corner that can be cut.
static LeakPath straighten(Arena *arena, Tree solid, LeakPath backwards) {
    LeakPath path = {NEW_RAW(arena, Vec3, backwards.count), 0, backwards.count};
    for (int at = backwards.count - 1; at >= 0;) {
        path.at[path.count++] = backwards.at[at];
        int next = 0;
        while (next < at - 1 && !in_sight(solid, backwards.at[at], backwards.at[next]))
            next++;
        at = at ? next : -1;
    }
    return path;
}

// The shortest line through a point, along an axis or a diagonal, between walls that face each
// other. Walls that merely meet in a corner do not count.
static double width_at(Tree solid, Vec3 point) {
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

// Whether half of the six ways from a point lead out.
static bool is_in_void(Tree solid, Vec3 point) {
    int escapes = 0;
    for (int i = 0; i < 6; i++) {
        const Vec3 direction = vec3_scale(plane_across(i / 2, 0).normal, i % 2 ? 1 : -1);
        escapes += cast(solid.root, point, direction, (WallHit){0}, FAR).reach == FAR;
    }
    return escapes >= 3;
}

// Sets the hole to the last of the path's narrowest places, and returns how far along that is.
static double find_hole(Tree solid, Leak *leak) {
    double narrowest = FAR, along = 0, walked = 0;
    leak->hole = leak->path.at[0];
    for (int i = 0; i + 1 < leak->path.count; i++) {
        const Vec3 from = leak->path.at[i], to = leak->path.at[i + 1];
        const double length = vec3_distance(from, to);
        for (int step = 0; step * PROBE_STEP < length; step++) {
            const Vec3 point = vec3_lerp(from, to, step * PROBE_STEP / length);
            const double width = width_at(solid, point);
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

Leak leak_trace(Worker *worker, Tree solid, const FillRules *rules) {
    Arena *arena = &worker->arena, scratch = {0};
    LeakPath backwards = {0};
    Leak leak = {.entity = shortest_path(worker, &scratch, solid, rules, &backwards)};
    leak.path = straighten(arena, solid, backwards);
    arena_free(&scratch);
    const Vec3 start = leak.path.at[0];
    if (leak.path.count == 1) // beyond every brush: point away from them
        ARRAY_PUSH(arena, &leak.path,
                   vec3_step(start, vec3_unit(vec3_sub(start, box_centre(solid.bounds))), FAR));
    leak.is_in_void = is_in_void(solid, start);
    leak.hole = start;
    shorten(&leak.path, (leak.is_in_void ? 0 : find_hole(solid, &leak)) + TAIL_LENGTH);
    return leak;
}
