// Groups a BSP's leaves into clusters. Each is a whole subtree, and so convex.
#pragma once

#include "vis/portals/openings.h"

typedef struct {
    int count;
    Ints of_leaf; // for each of the world's visleafs
    bool *within; // by node: it only parts the leaves of one cluster
} Clusters;

// Follows `known`, a cluster for each visleaf, or if that is null what the old PVS tells of the
// map's clusters. Where it tells nothing, a large map has its smallest leaves grouped. With
// `part_liquids`, no cluster mixes contents.
Clusters find_clusters(Arena *arena, const Bsp *bsp, const Tiling *tiling, const int *known,
                       bool part_liquids);
