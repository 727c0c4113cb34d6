// A tree that sorts the clusters from front to back, as seen from any point.
#pragma once

#include "common/format/bspfile.h"
#include "vis/flow/outline.h"

// Nodes are numbered after the clusters, so a child is either.
typedef struct {
    FloatPlane plane;
    int children[2];
} OrderNode;

typedef struct {
    OrderNode *nodes;
    int *parents; // by cluster, then by node; the root is its own
    int root;
} Order;

// `insides` has a point in each of the map's clusters. The tree holds those in `held`, which it
// reorders.
Order order_build(Arena *arena, const Bsp *bsp, const Vec3 *insides, int cluster_count, Ints held);
