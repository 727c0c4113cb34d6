// Clusters and their portals, arranged for the flow.
#pragma once

#include "common/format/prtfile.h"
#include "vis/flow/detail.h"
#include "vis/flow/order.h"

// One way through a portal.
typedef struct {
    int portal;
    int to;
    // A cluster's links that lie in one plane form a side, which no line both enters and leaves.
    // A side goes by the number of its first link.
    int side;  // of the cluster that the link leaves
    int entry; // of the cluster that it enters
} Link;

typedef struct {
    int cluster_count, portal_count;
    Outline *outlines; // by portal
    Winding *windings; // by portal

    int *first_link; // by cluster, and one more; each side's links are together
    int most_links;  // of any cluster
    Link *links;
    // By link, its plane, facing the way it leads. Eight lanes may be loaded from any link.
    float *normal_x, *normal_y, *normal_z, *dist;

    Order order;
    Detail detail;
} Graph;

// With `boxed`, the flow also tells the leaves of a cluster apart.
Graph graph_build(Arena *arena, const Bsp *bsp, const PrtFile *portals, bool boxed);

static inline FloatPlane link_plane(const Graph *graph, int link) {
    return (FloatPlane){vec3f(graph->normal_x[link], graph->normal_y[link], graph->normal_z[link]),
                        graph->dist[link]};
}

static inline Winding link_winding(const Graph *graph, int link) {
    return graph->windings[graph->links[link].portal];
}

static inline const Outline *link_outline(const Graph *graph, int link) {
    return &graph->outlines[graph->links[link].portal];
}
