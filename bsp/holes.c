// Finds every hole of a map that leaks. To seal it, some portals must be closed on every way from
// an entity to the void, and the holes are where that takes the least area: a minimum cut of the
// graph of leaves. Dinic's algorithm finds it, by letting as much flow out as the portals carry.
#include "bsp/leak.h"

#define AREA_STEPS 4096.0 // to a square unit; in whole numbers, the flow ends exactly
#define HOLE_GAP 16.0     // closed portals this near each other are one hole

static void add_portal(void *context, Worker *worker, const TreePortal *portal) {
    (void)worker;
    LeafGraph *graph = context;
    const Winding winding = portal->winding;
    ARRAY_PUSH(graph->arena, &graph->portals,
               (GraphPortal){winding_centroid(winding), winding_bounds(winding)});
    const int64_t room = 1 + (int64_t)(winding_area(winding) * AREA_STEPS);
    for (int k = 0; k < 2; k++) {
        int *first = &graph->first_passages[portal->leaves[k]->number];
        *first = ARRAY_PUSH(graph->arena, &graph->passages,
                            (Passage){portal->leaves[!k]->number, *first, room});
    }
}

// Returns the next number.
static int number_open_leaves(Node *node, int next) {
    for (; !node_is_leaf(node); node = node->children[1])
        next = number_open_leaves(node->children[0], next);
    if (!contents_seal(node->contents))
        node->number = next++;
    return next;
}

LeafGraph leaf_graph_build(Arena *arena, Worker *worker, SolidTree solid) {
    const int count = number_open_leaves(solid.root, 0);
    LeafGraph graph = {arena, count, NEW_RAW(arena, int, count), NEW(arena, bool, count)};
    for (int i = 0; i < count; i++)
        graph.first_passages[i] = -1;
    for (int wall = 0; wall < OUTER_WALLS; wall++)
        graph.is_void[outer_leaf(solid, wall)->number] = true;
    tree_portalise(worker, (Tree){solid.root, solid.bounds},
                   &(PortalSearch){BETWEEN_OPEN_LEAVES, PORTAL_EPSILON, .visit = add_portal,
                                   .context = &graph});
    return graph;
}

typedef struct {
    LeafGraph *graph;
    int *levels;  // by leaf: the fewest passages with room that lead to it, plus one; or 0
    int *untried; // by leaf: the first passage that may still take flow in this round
    int *queue;
} Outflow;

// Returns whether the void can still be reached.
static bool find_levels(Outflow *flow, Ints occupied) {
    const LeafGraph *graph = flow->graph;
    for (int i = 0; i < graph->leaf_count; i++) {
        flow->levels[i] = 0;
        flow->untried[i] = graph->first_passages[i];
    }
    int count = 0;
    for (int i = 0; i < occupied.count; i++)
        if (!flow->levels[occupied.at[i]]) {
            flow->levels[occupied.at[i]] = 1;
            flow->queue[count++] = occupied.at[i];
        }
    bool leaks = false;
    for (int at = 0; at < count; at++) {
        const int leaf = flow->queue[at];
        leaks |= graph->is_void[leaf];
        for (int i = graph->first_passages[leaf]; i >= 0; i = graph->passages.at[i].next) {
            const Passage *passage = &graph->passages.at[i];
            if (passage->room && !flow->levels[passage->to] && !graph->is_void[leaf]) {
                flow->levels[passage->to] = flow->levels[leaf] + 1;
                flow->queue[count++] = passage->to;
            }
        }
    }
    return leaks;
}

// Sends up to `most` from a leaf to the void, a level at each step. Returns how much got there.
static int64_t drain(Outflow *flow, int leaf, int64_t most) {
    if (flow->graph->is_void[leaf])
        return most;
    Passage *passages = flow->graph->passages.at;
    int64_t left = most;
    for (int *i = &flow->untried[leaf]; *i >= 0; *i = passages[*i].next) {
        Passage *passage = &passages[*i];
        if (!passage->room || flow->levels[passage->to] != flow->levels[leaf] + 1)
            continue;
        const int64_t sent = drain(flow, passage->to, left < passage->room ? left : passage->room);
        passage->room -= sent;
        passages[*i ^ 1].room += sent;
        left -= sent;
        if (!left)
            break;
    }
    return most - left;
}

// Takes one of the exits, and all that lie near it or near each other.
static Hole take_hole(const LeafGraph *graph, Ints *exits) {
    Hole hole = {.bounds = box_empty()};
    ARRAY_PUSH(graph->arena, &hole.exits, exits->at[--exits->count]);
    for (int at = 0; at < hole.exits.count; at++) {
        const Box bounds = graph->portals.at[hole.exits.at[at] / 2].bounds;
        const Box reach = box_padded(bounds, HOLE_GAP);
        hole.bounds = box_union(hole.bounds, bounds);
        for (int i = exits->count - 1; i >= 0; i--)
            if (box_overlaps(reach, graph->portals.at[exits->at[i] / 2].bounds)) {
                ARRAY_PUSH(graph->arena, &hole.exits, exits->at[i]);
                exits->at[i] = exits->at[--exits->count];
            }
    }
    return hole;
}

Holes find_holes(LeafGraph *graph, Ints occupied) {
    Arena *arena = graph->arena;
    const int count = graph->leaf_count;
    Outflow flow = {graph, NEW_RAW(arena, int, count), NEW_RAW(arena, int, count),
                    NEW_RAW(arena, int, count)};
    while (find_levels(&flow, occupied))
        for (int i = 0; i < occupied.count; i++)
            drain(&flow, occupied.at[i], INT64_MAX);

    Holes found = {.is_inside = NEW_RAW(arena, bool, count)};
    for (int i = 0; i < count; i++)
        found.is_inside[i] = flow.levels[i] != 0;
    const Passage *passages = graph->passages.at;
    Ints exits = {0};
    for (int i = 0; i < graph->passages.count; i++)
        if (found.is_inside[passages[i ^ 1].to] && !found.is_inside[passages[i].to])
            ARRAY_PUSH(arena, &exits, i);
    while (exits.count) {
        const Hole hole = take_hole(graph, &exits);
        ARRAY_PUSH(arena, &found.holes, hole);
    }
    return found;
}
