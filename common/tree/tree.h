// The BSP tree that every program works on. bsp builds one; vis and rad load one from a file.
//
//     tree.c      nodes, and filtering a point or a winding down to the leaves
//     portals.c   the cross-section of each node, and the portals between leaves
//     store.c     loading a tree from a BSP, splitting its leaves, and storing it again
#pragma once

#include "common/format/bspquery.h"
#include "common/sys/parallel.h"
#include "common/tree/cell.h"

// What fills a leaf.
typedef struct {
    int8_t value;     // as the BSP stores it
    int8_t structure; // the value if there were no detail
    bool clear;       // solid, but what lies behind it shows; the BSP has a leaf for it
    bool blocks_vis;  // open, but no portal leads in
} LeafContents;

#define EMPTY_LEAF ((LeafContents){CONTENTS_EMPTY, CONTENTS_EMPTY, false, false})
#define SOLID_LEAF ((LeafContents){CONTENTS_SOLID, CONTENTS_SOLID, false, false})

static inline bool contents_equal(LeafContents a, LeafContents b) {
    return a.value == b.value && a.structure == b.structure && a.clear == b.clear &&
           a.blocks_vis == b.blocks_vis;
}

static inline bool contents_show_faces(LeafContents contents) {
    return contents.clear || !contents_are_opaque(contents.value);
}

static inline bool contents_seal(LeafContents contents) {
    return contents_are_opaque(contents.structure);
}

// The BSP has one leaf, leaf 0, for all of this.
static inline bool contents_are_plain_solid(LeafContents contents) {
    return contents.value == CONTENTS_SOLID && !contents.clear;
}

// What a leaf that was loaded from a BSP has besides its contents.
typedef struct {
    Ints marks;     // the faces that it lists
    Box bounds;     // that engines cull it by
    Cell cell;      // its volume, once tree_find_cells has run; one that has none has no corners
    int new_number; // in the BSP that tree_store last made
    const bool *in_fence; // by face, from tree_find_cells: a part of it looks into a clear solid
} StoredLeaf;

typedef struct Node Node;

// A node or a leaf.
struct Node {
    Node *children[2]; // front and back; null in a leaf
    union {
        Plane plane; // of a node
        struct {
            StoredLeaf *stored;  // of a loaded leaf
            const Vec3 *corners; // of a leaf that bsp has built
            int corner_count;
        };
        struct { // of a leaf of bsp's solid tree, by kind of region
            Node *leaders[2];
            bool is_occupied[2];
        };
    };
    LeafContents contents; // of a leaf or a cluster
    bool is_cluster;       // structure ends here, and only detail cuts it further
    bool is_guard;         // of a collision hull: it changes no contents, but steers traces
    uint8_t axis;          // 0 to 2 if the plane's normal is that axis, or OBLIQUE
    int8_t outward;        // 1 or -1 if the plane is a grown brush's side or its flip
    union {
        struct {
            int cluster; // a cluster's number in the portal file, or -1
            int number;  // in a loaded tree, the BSP's; in bsp, given by the pass at work
        };
        Node *sample; // in the solid tree, a leaf whose regions hold all under it; or null
    };
};

typedef struct {
    Node *root;
    Box bounds;      // sections, portals and cells end here
    bool is_rounded; // its planes were stored as floats, so one may just miss its node's volume
} Tree;

Node *leaf_new(Arena *arena, LeafContents contents);

// The plane may face either way. The node's faces the positive way along its major axis, as a BSP
// needs, and the children change places if that turns it round.
Node *node_new(Arena *arena, const Plane *plane, Node *front, Node *back);

static inline bool node_is_leaf(const Node *node) {
    return !node->children[0];
}

// A node's plane, turned to face one of its children.
static inline Plane node_side(const Node *node, int side) {
    return side ? plane_flipped(node->plane) : node->plane;
}

static inline HeightRange node_heights(const Node *node, Winding winding) {
    const Vec3 *points = winding.points;
    if (node->axis == OBLIQUE) {
        HeightRange range = {1e30, -1e30};
        for (int i = 0; i < winding.count; i++) {
            const double height = plane_distance(node->plane, points[i]);
            range = (HeightRange){min_double(range.low, height), max_double(range.high, height)};
        }
        return range;
    }
    double low = points[0].v[node->axis], high = low;
    for (int i = 1; i < winding.count; i++) {
        low = min_double(low, points[i].v[node->axis]);
        high = max_double(high, points[i].v[node->axis]);
    }
    return (HeightRange){low - node->plane.dist, high - node->plane.dist};
}

static inline HeightRange node_box_heights(const Node *node, const Box *box) {
    if (node->axis != OBLIQUE)
        return (HeightRange){box->mins.v[node->axis] - node->plane.dist,
                             box->maxs.v[node->axis] - node->plane.dist};
    return box_heights(box, &node->plane);
}

const Node *tree_leaf_at(const Node *node, Vec3 point);

// The first node on the way down whose plane touches a box, or else the leaf that the box is in.
const Node *tree_node_holding(const Node *node, const Box *box);

// Gets a leaf and the part of a winding that lies in it, and returns a verdict on that part.
typedef int (*LeafVisitor)(void *context, const Node *leaf, Winding part);

// Gives the verdict on a winding that a node has cut, from the verdicts on its two parts.
typedef int (*VerdictJoiner)(void *context, Winding whole, const Winding parts[2],
                             const int verdicts[2]);

typedef struct {
    Arena *scratch;
    double epsilon; // a winding that passes a plane by no more is not cut by it
    Vec3 lean;      // a winding that lies on a node's plane goes to the side this points to
    LeafVisitor visit;
    void *context;
    VerdictJoiner join; // may be null
    bool by_clusters;   // stop at clusters, not at leaves
} TreeFilter;

// Cuts a winding along the tree under `node`, visits the leaves that it reaches, front first, and
// returns the verdict on the whole. With `join`, every part is visited and stays in the scratch.
// Without, the first verdict that is not 0 ends the search, and neither the parts nor what the
// visitor puts in the scratch last.
int tree_filter_winding(const TreeFilter *filter, const Node *node, Winding winding);

// Gets the part of a node's plane that lies within the node, wound for that plane. It lasts, like
// all that the visitor puts in the worker's scratch, until the visitor returns.
typedef void (*SectionVisitor)(void *context, Worker *worker, const Node *node, Winding section);

// Visits the cross-section of every node that has one, in parallel.
void tree_visit_sections(Worker *worker, Tree tree, double epsilon, SectionVisitor visit,
                         void *context);

// Where two leaves touch.
typedef struct {
    const Node *node;      // whose plane it lies on, and faces as
    const Node *leaves[2]; // in front and behind
    Winding winding;       // lasts only until the visitor returns
} TreePortal;

// It must leave the worker's scratch alone.
typedef void (*PortalVisitor)(void *context, Worker *worker, const TreePortal *portal);

typedef enum {
    BETWEEN_OPEN_LEAVES,   // that do not seal
    BETWEEN_OPEN_CLUSTERS, // likewise
    BETWEEN_STORED_LEAVES, // all but plain solid, so sky too
} PortalEnds;

typedef struct {
    PortalEnds between;
    double epsilon;
    // Subtrees may be searched at once. Two calls that overlap in time then have no leaf in common,
    // even through the portals visited before them. One node's portals always come in one order.
    bool in_parallel;
    PortalVisitor visit;
    void *context;
} PortalSearch;

// Visits every portal. A node's come after those of the nodes under it.
void tree_portalise(Worker *worker, Tree tree, const PortalSearch *search);

// Hull 0 of a model. Nodes and leaves have the BSP's numbers, and the bounds are the model's and a
// unit more: widen them for a file whose bounds cannot be trusted.
Tree tree_from_bsp(Arena *arena, const Bsp *bsp, int model);

// Gives each leaf of a loaded tree, except leaf 0, its cell, and so readies it to be split.
void tree_find_cells(Arena *arena, const Bsp *bsp, Tree tree);

// Turns a leaf that has its cell into a node numbered -1, with two leaves that keep the old one's
// number and share out its faces and volume. The plane is rounded as the file will hold it. Does
// nothing and returns false if the leaf is opaque, or either part would be within `epsilon` of it.
bool tree_split_leaf(Arena *arena, const Bsp *bsp, Node *leaf, Plane plane, double epsilon);

// A copy of `bsp` with the splits made in its world's tree. The parts of a leaf take its place in
// the numbering, and new nodes follow the world's; planes are added at the end. If a leaf was split
// the PVS is dropped. No other lump changes, but the result may not fit the format. Unless it is
// null, `origins` is set to the old number of each leaf.
Bsp tree_store(Arena *arena, const Bsp *bsp, Tree world, Ints *origins);

// Planes as a BSP stores them. Those that round to the same floats are stored once.
BspPlane stored_plane(Plane plane);
uint64_t stored_plane_hash(BspPlane plane);
bool stored_planes_equal(BspPlane a, BspPlane b);

// The number of a plane in the BSP, to which it is added if `lookup` does not have it.
int stored_plane_number(Arena *arena, HashTable *lookup, Bsp *bsp, BspPlane plane);

// Rounds a box outwards to whole units, as nodes and leaves hold theirs.
void store_box(Box box, Vec3f *mins, Vec3f *maxs);
