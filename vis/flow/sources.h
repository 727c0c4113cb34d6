// Where the flow starts from.
#pragma once

#include "vis/flow/graph.h"

// One or more links of a side, and a polygon that covers them.
typedef struct {
    Outline outline;
    FloatPlane plane;
    Vec3f centre;
    int first_link, link_count;
} Source;

typedef ARRAY(Source) Sources;

// A source for each portal, or with `whole_sides` for each side, which is quicker but looser.
Sources cluster_sources(Arena *arena, const Graph *graph, int cluster, bool whole_sides);
