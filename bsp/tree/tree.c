#include "bsp/tree/tree.h"

Nursery nursery_new(Worker *worker) {
    const int count = pool_size(worker) * NURSERY_STRIDE;
    return (Nursery){NEW(&worker->scratch, Arena, count), count};
}

void nursery_free(Nursery nursery) {
    for (int i = 0; i < nursery.count; i += NURSERY_STRIDE)
        arena_free(&nursery.arenas[i]);
}

void tree_prune(Node *node) {
    if (node_is_leaf(node))
        return;
    Node *front = node->children[0], *back = node->children[1];
    tree_prune(front);
    tree_prune(back);
    if (node_is_leaf(front) && node_is_leaf(back) &&
        contents_equal(front->contents, back->contents))
        *node = (Node){.contents = front->contents, .cluster = -1};
}
