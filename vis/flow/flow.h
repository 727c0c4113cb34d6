// The portal flow, which finds the clusters that see each other.
//
// A line of sight leaves a cluster by a source portal, and goes on through a chain of others. The
// flow follows all the lines of a source at once, and keeps of each portal the part that they may
// reach. As in id's vis, that part is the pass portal for the next step.
#pragma once

#include "common/base/bitset.h"
#include "common/cli/run.h"
#include "common/format/prtfile.h"

typedef enum { QUALITY_FAST, QUALITY_NORMAL, QUALITY_FULL } Quality;

typedef struct {
    PrtFile file;
    Ints outside;        // the clusters that are open to the void, if the map leaks
    bool lone;           // no portal file belongs to the BSP
    bool clears_liquids; // sight passes a surface that the old PVS did not see through
} Portals;

// The graph (graph.c): clusters and their portals, arranged for the flow.

enum { MAX_CORNERS = 8 };

// A winding of up to eight corners, laid out so that a corner or an edge is a SIMD lane.
// Lanes past `count` repeat the last.
typedef struct {
    int count;
    float x[MAX_CORNERS], y[MAX_CORNERS], z[MAX_CORNERS];
    // For the edge that starts at each corner, the unit normal of a plane through it, facing out.
    // It is carried through cuts, since a short edge's corners no longer tell its direction.
    float out_x[MAX_CORNERS], out_y[MAX_CORNERS], out_z[MAX_CORNERS];
} Winding8;

// Of a winding of three to MAX_CORNERS points that faces along `normal`.
Winding8 winding8_of(Winding winding, Vec3 normal);

typedef struct {
    Vec3f normal;
    float dist;
} FloatPlane;

// Eight planes, one to a lane.
typedef struct {
    float x[8], y[8], z[8], dist[8];
} Plane8;

// One way through a portal.
typedef struct {
    int portal;
    int to;
    // A cluster's links that lie in one plane form a side, which no line both enters and leaves.
    // A side goes by the number of its first link.
    int side;  // of the cluster that the link leaves
    int entry; // of the cluster that it enters
} Link;

// A tree that sorts the clusters from front to back, as seen from any point. Nodes are numbered
// after the clusters, so a child is either.
typedef struct {
    FloatPlane plane;
    int children[2];
} OrderNode;

typedef struct {
    OrderNode *nodes;
    int *parents; // by cluster, then by node; the root is its own
    int root;
} ClusterOrder;

typedef struct {
    Vec3f centre, half_size;
} DetailBox;

// The leaves that detail cuts a cluster into. They have no portals, but a beam that crosses the
// cluster may still miss the box around one.
typedef struct {
    int *first;     // by cluster, and one more: where its leaves start in `leaves`
    int *leaves;    // counted from 0, which is the BSP's leaf 1
    int *first_box; // the same in `boxes`; a cluster has one for each leaf, or none
    DetailBox *boxes;
    int box_count;
} DetailLeaves;

typedef struct {
    int cluster_count, portal_count;
    Winding8 *windings8; // by portal
    Winding *windings;   // by portal

    int *first_link; // by cluster, and one more; each side's links are together
    int most_links;  // of any cluster
    Link *links;
    // By link, its plane, facing the way it leads. Eight lanes may be loaded from any link.
    float *normal_x, *normal_y, *normal_z, *dist;

    ClusterOrder order;
    DetailLeaves detail;
} PortalGraph;

// Where the flow starts from: one or more links of a side, and a polygon that covers them.
typedef struct {
    Winding8 winding;
    FloatPlane plane;
    Vec3f centre;
    // Lines in the plane that touch the polygon, each as a plane that faces out of it: the edges,
    // and in the spare lanes, lines across the corners.
    Plane8 hinges;
    int first_link, link_count;
} Source;

typedef ARRAY(Source) Sources;

// A map with too many clusters for the flow is fatal.
PortalGraph graph_build(Arena *arena, Worker *worker, Log *log, const CompiledMap *map,
                        const Portals *portals, Quality quality);

// The sources of a cluster (sources.c): one for each side, or without `whole_sides` one for each
// portal, which is slower but tighter.
Sources cluster_sources(Arena *arena, const PortalGraph *graph, int cluster, bool whole_sides);

// Adds all of a cluster's boxes to a set of them.
void detail_add_boxes(const DetailLeaves *detail, int cluster, uint64_t *boxes);

// The convex hull of points that lie in one plane, facing along `normal`. It may be empty.
Winding convex_hull(Arena *arena, const Vec3 *points, int count, Vec3 normal);

static inline int link_count(const PortalGraph *graph, int cluster) {
    return graph->first_link[cluster + 1] - graph->first_link[cluster];
}

static inline FloatPlane link_plane(const PortalGraph *graph, int link) {
    return (FloatPlane){vec3f(graph->normal_x[link], graph->normal_y[link], graph->normal_z[link]),
                        graph->dist[link]};
}

static inline Winding link_winding(const PortalGraph *graph, int link) {
    return graph->windings[graph->links[link].portal];
}

static inline const Winding8 *link_winding8(const PortalGraph *graph, int link) {
    return &graph->windings8[graph->links[link].portal];
}

// Sets of pairs (matrix.c).

// A table of bits. Its storage is rounded up both ways, to make whole squares of 64 by 64.
typedef struct {
    uint64_t *bits;
    int size;  // in rows
    int words; // in a row
} BitMatrix;

BitMatrix matrix_new(Arena *arena, int rows, int columns);

static inline uint64_t *matrix_row(BitMatrix matrix, int row) {
    return matrix.bits + (size_t)row * (size_t)matrix.words;
}

typedef enum { KEEP_IF_BOTH, KEEP_IF_EITHER } Symmetry;

// Gives each pair of a square matrix one answer, from the two that it has.
void matrix_make_symmetric(BitMatrix matrix, Symmetry rule);
// The same for the pairs whose lesser index is in one band of 64. Bands may be done side by side.
void matrix_mirror_band(BitMatrix matrix, int band, Symmetry rule);

// The flow from every cluster (flow.c), and its plain twin (plain.c).

typedef struct {
    Simd simd;
    Quality quality;
    int budget;  // clusters in a usual view, past which the flow hurries; 0 for no limit
    double done; // the fraction that the progress bar goes on from
} FlowSettings;

typedef struct {
    BitMatrix sees;  // cluster by cluster
    BitMatrix boxes; // for each cluster, the boxes of detail leaves that it sees, if it sees theirs
    int64_t pairs;   // of different clusters that see each other
    // Those of the pairs that no one chain of portals was found to join.
    int64_t undecided;
    int hurried; // clusters, for the budget's sake
} Visibility;

Visibility flow_all(Worker *worker, Log *log, const PortalGraph *graph, FlowSettings settings);

// Which clusters some chain of portals joins, with at least `margin` units to spare at each step.
// Its time is exponential, so it is for small maps.
BitMatrix flow_plain(Arena *arena, const PrtFile *portals, double margin);

// The flow from one source (full.simd.c, fast.simd.c).

// The lines from the source that may pass a link's portal.
typedef struct {
    float wedge[8];          // how far they may lean over each of the source's hinges
    const Winding8 *winding; // the part that they may reach
    int stamp;               // of the source that it is for
    int next;                // the link of the next pass portal into the same cluster, or -1
    uint8_t growths;         // since it was first followed
    bool proved;             // one chain of portals leads to all of it
} PassPortal;

// A thread's tables, which serve one source after another without being cleared. They start zeroed.
typedef struct {
    int stamp;     // counts the sources
    int *stamps;   // by cluster, the last source to enter it
    bool *waiting; // by cluster and node: there or below, something has entered and not gone on
    int *exits;    // the links by which lines may leave the cluster in hand

    // For the full flow.
    PassPortal *passes; // by link
    int *first_passes;  // by cluster, a link
    struct Arrival *arrivals;
    struct BeamContact *contacts;

    // For the fast flow.
    struct Junction *junctions; // by cluster
    float (*wedges)[8];         // that have just entered the cluster in hand
} FlowTables;

typedef struct {
    const uint64_t *hidden; // clusters known to be so, which no line need be followed into
    uint64_t *seen;         // clusters
    uint64_t *proved;       // those seen through one chain of portals, with no beams merged
    uint64_t *boxes;        // of detail leaves that a beam meets
} SeenRows;

// Adds to `rows` what lines from the source may reach. The fast flow adds more.
SIMD_DECLARE(void, flow_full,
             (const PortalGraph *graph, const Source *source, SeenRows rows, FlowTables *tables,
              Worker *worker));
SIMD_DECLARE(void, flow_fast,
             (const PortalGraph *graph, const Source *source, SeenRows rows, FlowTables *tables,
              Worker *worker));

// The budget (budget.c).

// Judges by the rows of a sample of the clusters.
bool budget_is_exceeded(int budget, BitMatrix seen, Ints sample);

typedef enum { PACE_USUAL, PACE_FAST, PACE_BORROW, PACE_SEE_ALL } Pace;

// For a cluster of a map over its budget, which `seers` of the `finished` clusters see.
Pace budget_pace(int budget, int cluster_count, int finished, int seers, bool may_borrow);

// Adds to an empty set the clusters that may borrow, no two of them adjacent.
void choose_borrowers(Arena *arena, const PortalGraph *graph, uint64_t *borrowers);
// Adds the rows of a cluster's neighbours to its own.
void borrow_views(const PortalGraph *graph, int cluster, BitMatrix seen, BitMatrix boxes);
void see_all_but_hidden(const PortalGraph *graph, SeenRows rows);
