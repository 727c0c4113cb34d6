// Chooses the plane that cuts a cell next.
#pragma once

#include "bsp/tree/facets.h"
#include "common/simd/dispatch.h"

typedef struct {
    const Planes *planes;
    Simd simd;
    int max_node_size; // a larger cell is cut across an axis, well away from its ends; 0 for any
    bool exhaustive;   // try every plane, not only the likeliest
    bool for_vis;      // the tree's clusters will be a PVS's
} SplitterRules;

typedef struct {
    Plane plane;
    int number; // among the planes, or -1
} Splitter;

// As a rule, the plane of one of the facets of the lowest order. There is at least one facet.
Splitter splitter_choose(Arena *scratch, const SplitterRules *rules, Facets facets, Box cell);
