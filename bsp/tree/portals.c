#include "bsp/tree/portals.h"

// Portals are cut far finer than faces: one that is rounded away would hide what can be seen.
#define PORTAL_EPSILON 1e-4

enum { FORK_LEVELS = 5 }; // forks on the way to any one leaf

// A node's section is sifted down its front, and each part that reaches an open leaf down its back.
typedef struct {
    const PortalSearch *search;
    Sieve back_sieve;
    const Node *node, *front;
} Crossing;

static bool reach_back(void *context, const Node *leaf, Winding part) {
    const Crossing *crossing = context;
    if (!matter_seals(leaf->matter))
        crossing->search->visit(crossing->search->context, crossing->front, leaf, part);
    return false;
}

static bool reach_front(void *context, const Node *leaf, Winding part) {
    Crossing *crossing = context;
    crossing->front = leaf;
    return !matter_seals(leaf->matter) &&
           tree_sift(&crossing->back_sieve, crossing->node->children[1], part);
}

static void cross(const PortalSearch *search, Arena *scratch, const Node *node, Winding section) {
    Crossing crossing = {search, .node = node};
    const Vec3 normal = node->plane.normal;
    const Sieve front_sieve = {scratch,     PORTAL_EPSILON, normal, search->by_clusters,
                               reach_front, &crossing};
    crossing.back_sieve = front_sieve;
    crossing.back_sieve.lean = vec3_neg(normal);
    crossing.back_sieve.visit = reach_back;
    tree_sift(&front_sieve, node->children[0], section);
}

typedef struct {
    const PortalSearch *search;
    const Node *node;
    Cell parts[2];
    int forks_left;
} Branches;

static void search_node(const PortalSearch *search, Worker *worker, const Node *node,
                        const Cell *cell, int forks_left);

static void search_branch(void *context, int index, Worker *worker) {
    const Branches *branches = context;
    search_node(branches->search, worker, branches->node->children[index], &branches->parts[index],
                branches->forks_left);
}

static void search_node(const PortalSearch *search, Worker *worker, const Node *node,
                        const Cell *cell, int forks_left) {
    bool is_sealed = false, ends[2];
    for (int k = 0; k < 2; k++) {
        ends[k] = node_ends_search(node->children[k], search->by_clusters);
        is_sealed |= ends[k] && matter_seals(node->children[k]->matter);
    }
    if (ends[0] && ends[1] && is_sealed)
        return;

    const ArenaMark mark = arena_mark(&worker->scratch);
    const bool forks = forks_left && !ends[0] && !ends[1];
    Branches branches;
    branches.search = search;
    branches.node = node;
    branches.forks_left = forks_left - forks;
    Winding section = {0};
    cell_split(&worker->scratch, cell, node->plane, branches.parts, is_sealed ? NULL : &section);
    if (forks)
        parallel_for(worker, 2, search_branch, &branches);
    else
        for (int k = 0; k < 2; k++)
            if (!ends[k])
                search_branch(&branches, k, worker);
    if (section.count)
        cross(search, &worker->scratch, node, section);
    arena_release(&worker->scratch, mark);
}

void portals_find(Worker *worker, Tree tree, const PortalSearch *search) {
    if (node_ends_search(tree.root, search->by_clusters))
        return;
    const Cell whole = cell_of_box(&worker->scratch, tree.bounds);
    search_node(search, worker, tree.root, &whole, search->in_parallel ? FORK_LEVELS : 0);
}
