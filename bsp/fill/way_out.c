#include "bsp/fill/way_out.h"

#include "bsp/tree/survey.h"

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

static void add_ways(void *context, Worker *worker, const TreePortal *portal) {
    (void)worker;
    const Node *front = portal->leaves[0], *back = portal->leaves[1];
    Graph *graph = context;
    const Vec3 centre = winding_centroid(portal->winding);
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

// Dijkstra's search from all the seeds at once.
int way_out_find(Worker *worker, Arena *scratch, Tree survey, const FillRules *rules,
                 Trail *backwards) {
    const int leaf_count = number_open_leaves(scratch, survey.root).count;
    Graph graph = {.arena = scratch, .first_ways = NEW_RAW(scratch, int, leaf_count)};
    for (int i = 0; i < leaf_count; i++)
        graph.first_ways[i] = -1;
    tree_portalise(
        worker, survey,
        &(PortalSearch){BETWEEN_OPEN_LEAVES, PORTAL_EPSILON, .visit = add_ways, .context = &graph});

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
