// A bounding volume hierarchy with eight children a node and one item a leaf.
#pragma once

#include "common/base/array.h"
#include "common/sys/parallel.h"
#include "rad/geometry.h"

enum {
    TREE_WIDTH = 8,
    MAX_TREE_ITEMS = 1 << 24, // what a float counts exactly
    MAX_TREE_DEPTH = 48,
    // A walk holds back all but one child at each level, and stores eight at a time.
    TREE_STACK_SIZE = (TREE_WIDTH - 1) * MAX_TREE_DEPTH + 2 * TREE_WIDTH,
};

// An unused lane has its box inside out.
typedef struct {
    float bounds[6][TREE_WIDTH]; // three mins, three maxs
    // A node's index, or -1 - an item's. As floats, they move in the same lanes as distances.
    float children[TREE_WIDTH];
} TreeNode;

// Returns the nodes, with the root first, even of no items.
const TreeNode *tree_build(Arena *arena, Worker *worker, const Bounds *bounds, const int *items,
                           int count);

// Uncleared room in which no row of eight floats straddles two cache lines.
static inline void *aligned_items(Arena *arena, int count, size_t size) {
    char *room = arena_alloc_raw(arena, (size_t)count + 1, size);
    return room + (0 - (uintptr_t)room) % (TREE_WIDTH * sizeof(float));
}
