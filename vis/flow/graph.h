// Clusters and their portals, arranged for the flow.
#pragma once

#include "common/format/prtfile.h"
#include "vis/flow/detail.h"
#include "vis/flow/outline.h"

// One way through a portal.
typedef struct {
    int portal;
    int to;
    // A cluster's links that lie in one plane form a side, which no line both enters and leaves.
    int side;  // of the cluster that the link leaves
    int entry; // of the cluster that it enters
} Link;

// A node of a tree that sorts the clusters from front to back, as seen from any point. Nodes are
// numbered after the clusters, so a child is either.
typedef struct {
    FloatPlane plane;
    int children[2];
} OrderNode;

typedef struct {
    int cluster_count, portal_count;
    Outline *outlines; // by portal
    Winding *windings; // by portal

    int *first_link; // by cluster, and one more; each side's links are together
    int most_links;  // of any cluster
    Link *links;
    // By link, its plane, facing the way it leads. Eight lanes may be loaded from any link.
    float *normal_x, *normal_y, *normal_z, *dist;

    OrderNode *nodes;
    int *parents; // by cluster, then by node; the root is its own
    int root;

    Detail detail;
} Graph;

// With `boxed`, the flow also tells the leaves of a cluster apart.
Graph graph_build(Arena *arena, const Bsp *bsp, const PrtFile *portals, bool boxed);

static inline FloatPlane link_plane(const Graph *graph, int link) {
    return (FloatPlane){vec3f(graph->normal_x[link], graph->normal_y[link], graph->normal_z[link]),
                        graph->dist[link]};
}

// Where lines start from: one or more links of a side, and a polygon that covers them.
typedef struct {
    Outline outline;
    FloatPlane plane;
    Vec3f centre;
    int first_link, link_count;
} Source;

typedef ARRAY(Source) Sources;

// A source for each portal, or with `whole_sides` for each side, which is quicker but looser.
Sources cluster_sources(Arena *arena, const Graph *graph, int cluster, bool whole_sides);
