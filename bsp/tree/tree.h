// Binary space partitions, and the questions that every pass asks of them.
#pragma once

#include "bsp/tree/cell.h"
#include "common/game/game.h"
#include "common/sys/parallel.h"

// What fills a leaf.
typedef struct {
    int8_t contents;
    int8_t structure; // the contents if there were no detail
    bool clear;       // solid, but what lies behind it shows
    bool blocks_vis;  // open, but no portal leads in
} Matter;

#define EMPTY_MATTER ((Matter){CONTENTS_EMPTY, CONTENTS_EMPTY, false, false})
#define SOLID_MATTER ((Matter){CONTENTS_SOLID, CONTENTS_SOLID, false, false})

static inline bool matter_equal(Matter a, Matter b) {
    return a.contents == b.contents && a.structure == b.structure && a.clear == b.clear &&
           a.blocks_vis == b.blocks_vis;
}

static inline bool matter_shows_faces(Matter matter) {
    return matter.clear || !contents_are_opaque(matter.contents);
}

static inline bool matter_seals(Matter matter) {
    return contents_are_opaque(matter.structure);
}

// The BSP has one leaf for all of this.
static inline bool matter_is_plain_solid(Matter matter) {
    return matter.contents == CONTENTS_SOLID && !matter.clear;
}

typedef struct Node Node;

struct Node {
    Node *children[2]; // front and back; null in a leaf
    union {
        Plane plane; // of a node; it faces the positive way along its major axis
        struct {     // of a leaf of the final tree
            const Vec3 *corners;
            int corner_count;
        };
    };
    Matter matter;   // of a leaf or a cluster
    bool is_cluster; // structure ends here, and only detail cuts it further
    bool is_guard;   // changes no contents: see collision/guards.h
    uint8_t axis;    // of a node's plane, or OBLIQUE
    int8_t outward;  // in the survey, 1 or -1 if the plane is a grown brush's side or its flip
    int cluster;     // a cluster's number in the portal file, or -1
    int number;      // given by the pass at work
};

typedef struct {
    Node *root;
    Box bounds; // holds every brush, with room to spare
} Tree;

enum { NURSERY_STRIDE = 4 }; // keeps the arenas of two workers off one cache line

// Where the nodes of one hull live while it is worked on: an arena for each worker.
typedef struct {
    Arena *arenas;
    int count;
} Nursery;

Nursery nursery_new(Worker *worker);
void nursery_free(Nursery nursery);

static inline Arena *nursery_arena(Nursery nursery, const Worker *worker) {
    return &nursery.arenas[worker->index * NURSERY_STRIDE];
}

static inline bool node_is_leaf(const Node *node) {
    return !node->children[0];
}

// A node's plane, turned to face one of its children.
static inline Plane node_side(const Node *node, int side) {
    return side ? plane_flipped(node->plane) : node->plane;
}

static inline bool node_ends_search(const Node *node, bool by_clusters) {
    return node_is_leaf(node) || (by_clusters && node->is_cluster);
}

// The lowest and the highest that a polygon gets above a node's plane.
typedef struct {
    double low, high;
} Heights;

static inline Heights node_heights(const Node *node, Winding winding) {
    const Vec3 *points = winding.points;
    if (node->axis == OBLIQUE) {
        Heights heights = {1e30, -1e30};
        for (int i = 0; i < winding.count; i++) {
            const double height = plane_distance(node->plane, points[i]);
            heights = (Heights){min_double(heights.low, height), max_double(heights.high, height)};
        }
        return heights;
    }
    double low = points[0].v[node->axis], high = low;
    for (int i = 1; i < winding.count; i++) {
        low = min_double(low, points[i].v[node->axis]);
        high = max_double(high, points[i].v[node->axis]);
    }
    return (Heights){low - node->plane.dist, high - node->plane.dist};
}

static inline Side heights_side(Heights heights, double epsilon) {
    return (Side)((heights.high > epsilon) * SIDE_FRONT | (heights.low < -epsilon) * SIDE_BACK);
}

Node *leaf_new(Arena *arena, Matter matter);

// The plane may face either way.
Node *node_new(Arena *arena, Plane plane, Node *front, Node *back);

Plane plane_across(int axis, double dist);

const Node *tree_leaf_at(const Node *node, Vec3 point);

// Gets a part of a polygon and the leaf that it lies in. Returns true to end the search.
typedef bool (*PartVisitor)(void *context, const Node *leaf, Winding part);

typedef struct {
    Arena *scratch;
    double epsilon;
    Vec3 lean;        // a polygon that lies on a node's plane goes to the side this points to
    bool by_clusters; // stop at clusters, not at leaves
    PartVisitor visit;
    void *context;
} Sieve;

// Cuts a polygon along the tree. Returns whether the visitor ended the search. What a visitor puts
// in the sieve's scratch does not last.
bool tree_sift(const Sieve *sieve, const Node *node, Winding winding);

// Joins sibling leaves that hold the same, from the bottom up.
void tree_prune(Node *node);
