#include "bsp/tree/tree.h"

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

bool tree_sift(const Sieve *sieve, const Node *node, Winding winding) {
    while (!node_ends_search(node, sieve->by_clusters)) {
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

void tree_prune(Node *node) {
    if (node_is_leaf(node))
        return;
    Node *front = node->children[0], *back = node->children[1];
    tree_prune(front);
    tree_prune(back);
    if (node_is_leaf(front) && node_is_leaf(back) && matter_equal(front->matter, back->matter))
        *node = (Node){.matter = front->matter, .cluster = -1};
}
