// Finds the polygons between the leaves of a tree.
#pragma once

#include "bsp/tree/tree.h"

// The portal's normal points into `front`. It lasts only until the visitor returns.
typedef void (*PortalVisitor)(void *context, const Node *front, const Node *back, Winding portal);

typedef struct {
    bool by_clusters; // between clusters, not leaves
    // Subtrees may be searched at once. Two calls that overlap in time then have no leaf in common,
    // even through the portals visited before them.
    bool in_parallel;
    PortalVisitor visit;
    void *context;
} PortalSearch;

// Visits every portal that has nothing that seals on either side. The visitor must leave the
// worker's scratch alone.
void portals_find(Worker *worker, Tree tree, const PortalSearch *search);
