// Groups a BSP's leaves into clusters. Each is a whole subtree, and so convex.
#pragma once

#include "common/format/bspfile.h"
#include "vis/settings.h"

typedef struct {
    int count;
    Ints of_leaf; // for each of the world's visleafs
    bool *within; // by node: it only parts the leaves of one cluster
} Clusters;

// Follows `known`, a cluster for each visleaf, unless it is null. With `part_liquids`, no cluster
// mixes contents.
Clusters find_clusters(Run *run, const Bsp *bsp, const int *known, bool part_liquids);
