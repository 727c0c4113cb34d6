// A tree of boxes, to find those that touch another.
#pragma once

#include "common/base/array.h"
#include "common/math/box.h"

// In depth-first order, so that a search needs no stack.
typedef struct {
    Box box;
    int after; // the next node that is not below this one
    int item;  // -1 unless it is a leaf
} BoxNode;

typedef struct {
    BoxNode *nodes;
    int count;
} BoxTree;

// Empty boxes are left out.
BoxTree box_tree_build(Arena *arena, const Box *boxes, int count);

// Appends the index of each box that overlaps or touches `box`.
void box_tree_find(Arena *arena, const BoxTree *tree, Box box, Ints *found);
