// A collision hull of one model, as clipnodes.
#pragma once

#include "bsp/tree/tree.h"
#include "common/format/bspfile.h"

// Clipnode i has plane i. Children come before their parents, so the root is the last.
typedef struct {
    BspClipnode *nodes;
    BspPlane *planes;
    int count;
    int root; // a clipnode, or the contents of a hull that has none
} ClipHull;

// With `share`, equal subtrees are stored once.
ClipHull clip_hull_build(Arena *arena, Arena *scratch, const Node *root, bool share);
