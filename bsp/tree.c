#include "bsp/tree.h"

// Portals are cut far finer than faces: one that is rounded away would hide what can be seen.
#define PORTAL_EPSILON 1e-4

Nursery nursery_new(Worker *worker) {
    const int count = pool_size(worker) * NURSERY_STRIDE;
    return (Nursery){NEW(&worker->scratch, Arena, count), count};
}

void nursery_free(Nursery nursery) {
    for (int i = 0; i < nursery.count; i += NURSERY_STRIDE)
        arena_free(&nursery.arenas[i]);
}

Node *leaf_new(Arena *arena, Matter matter) {
    Node *leaf = NEW_RAW(arena, Node, 1);
    *leaf = (Node){.matter = matter, .cluster = -1};
    return leaf;
}

Node *node_new(Arena *arena, Plane plane, Node *front, Node *back) {
    Node *node = NEW_RAW(arena, Node, 1);
    if (plane.normal.v[vec3_major_axis(plane.normal)] < 0)
        *node = (Node){.children = {back, front}, .plane = plane_flipped(plane), .cluster = -1};
    else
        *node = (Node){.children = {front, back}, .plane = plane, .cluster = -1};
    node->axis = (uint8_t)normal_axis(plane.normal);
    return node;
}

Plane plane_across(int axis, double dist) {
    return (Plane){vec3(axis == 0, axis == 1, axis == 2), dist};
}

const Node *tree_leaf_at(const Node *node, Vec3 point) {
    while (!node_is_leaf(node))
        node = node->children[plane_distance(node->plane, point) < 0];
    return node;
}

static bool ends_search(const Node *node, bool by_clusters) {
    return node_is_leaf(node) || (by_clusters && node->is_cluster);
}

bool tree_sift(const Sieve *sieve, const Node *node, Winding winding) {
    while (!ends_search(node, sieve->by_clusters)) {
        const Side side = heights_side(node_heights(node, winding), sieve->epsilon);
        if (side == SIDE_BOTH) {
            Winding front;
            winding_cut(sieve->scratch, winding, &node->plane, sieve->epsilon, &front, &winding);
            const ArenaMark mark = arena_mark(sieve->scratch);
            const bool is_done = tree_sift(sieve, node->children[0], front);
            arena_release(sieve->scratch, mark);
            if (is_done)
                return true;
            node = node->children[1];
        } else if (side == SIDE_ON) {
            node = node->children[vec3_dot(node->plane.normal, sieve->lean) < 0];
        } else {
            node = node->children[side == SIDE_BACK];
        }
    }
    return sieve->visit(sieve->context, node, winding);
}

// A node's section is sifted down its front, and each part that reaches an open leaf down its back.
typedef struct {
    Sieve front_sieve, back_sieve;
    const Node *node, *front;
    PortalVisitor visit;
    void *context;
} PortalSearch;

static bool reach_back(void *context, const Node *leaf, Winding part) {
    const PortalSearch *search = context;
    if (!matter_seals(leaf->matter))
        search->visit(search->context, search->front, leaf, part);
    return false;
}

static bool reach_front(void *context, const Node *leaf, Winding part) {
    PortalSearch *search = context;
    search->front = leaf;
    return !matter_seals(leaf->matter) &&
           tree_sift(&search->back_sieve, search->node->children[1], part);
}

static void find_portals(PortalSearch *search, const Node *node, const Cell *cell) {
    const bool by_clusters = search->front_sieve.by_clusters;
    bool sealed[2], ends[2];
    for (int k = 0; k < 2; k++) {
        ends[k] = ends_search(node->children[k], by_clusters);
        sealed[k] = ends[k] && matter_seals(node->children[k]->matter);
    }
    if (ends[0] && ends[1] && (sealed[0] || sealed[1]))
        return;

    Arena *scratch = search->front_sieve.scratch;
    const ArenaMark mark = arena_mark(scratch);
    Cell parts[2];
    Winding section = {0};
    cell_split(scratch, cell, node->plane, parts, sealed[0] || sealed[1] ? NULL : &section);
    if (section.count) {
        search->node = node;
        search->front_sieve.lean = node->plane.normal;
        search->back_sieve.lean = vec3_neg(node->plane.normal);
        tree_sift(&search->front_sieve, node->children[0], section);
    }
    for (int k = 0; k < 2; k++)
        if (!ends[k])
            find_portals(search, node->children[k], &parts[k]);
    arena_release(scratch, mark);
}

void tree_portals(Arena *scratch, Tree tree, bool by_clusters, PortalVisitor visit, void *context) {
    if (ends_search(tree.root, by_clusters))
        return;
    PortalSearch search = {.visit = visit, .context = context};
    search.front_sieve = (Sieve){scratch, PORTAL_EPSILON, {{0}}, by_clusters, reach_front, &search};
    search.back_sieve = (Sieve){scratch, PORTAL_EPSILON, {{0}}, by_clusters, reach_back, &search};
    const Cell whole = cell_of_box(scratch, tree.bounds);
    find_portals(&search, tree.root, &whole);
}

void tree_prune(Node *node) {
    if (node_is_leaf(node))
        return;
    Node *front = node->children[0], *back = node->children[1];
    tree_prune(front);
    tree_prune(back);
    if (node_is_leaf(front) && node_is_leaf(back) && matter_equal(front->matter, back->matter))
        *node = (Node){.matter = front->matter, .cluster = -1};
}
