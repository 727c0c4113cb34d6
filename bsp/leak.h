// What holes.c, which finds where a map is open, shares with leak.c, which finds the ways there.
#pragma once

#include "bsp/bsp.h"

// One way through a portal. Passages 2n and 2n + 1 lead through portal n, out of either leaf.
typedef struct {
    int to;       // a leaf
    int next;     // among the passages out of the same leaf, or -1
    int64_t room; // what more can flow this way
} Passage;

typedef struct {
    Vec3 centre;
    Box bounds;
} GraphPortal;

// The open leaves of a solid tree, and the portals between them.
typedef struct {
    Arena *arena;
    int leaf_count;
    int *first_passages; // by leaf
    bool *is_void;       // by leaf: it lies beyond an outer wall
    ARRAY(Passage) passages;
    ARRAY(GraphPortal) portals;
} LeafGraph;

// Numbers the tree's open leaves.
LeafGraph leaf_graph_build(Arena *arena, Worker *worker, SolidTree solid);

typedef struct {
    Ints exits; // the passages that lead out through it
    Box bounds;
} Hole;

typedef struct {
    ARRAY(Hole) holes;
    bool *is_inside; // by leaf, once they are closed
} Holes;

// The holes of least area that, if closed, would part some leaves from the void. None of those may
// be in the void itself.
Holes find_holes(LeafGraph *graph, Ints occupied);
