// Each node's plane is cut down to the node, and then sifted down both of its subtrees, as a
// compiler portalises a tree.
#include "vis/portals/openings.h"

// As fine as the stored floats allow, so that even a very thin leaf is given its openings.
#define SPLIT_EPSILON 1e-4

// The tiling passes the world by the world's own size and this much more, but stops at eight times
// the largest coordinate of a sound map.
#define VOID_MARGIN 64
#define MAX_REACH 262144

typedef struct {
    const Bsp *bsp;
    int *parents; // by node; -1 for the root
    Ints nodes;   // to be done
    Tiling tiling;
} Tiler;

// One node's work.
typedef struct {
    const Bsp *bsp;
    Worker *worker;
    const BspNode *node;
    Vec3 normal;
    Openings *openings;
} Sieve;

static void list_nodes(Arena *arena, Tiler *tiler, int node, int parent) {
    if (node < 0)
        return;
    tiler->parents[node] = parent;
    ARRAY_PUSH(arena, &tiler->nodes, node);
    for (int side = 0; side < 2; side++)
        list_nodes(arena, tiler, tiler->bsp->nodes.at[node].children[side], node);
}

// The part of a node's plane within the node.
static Winding node_winding(Arena *arena, const Tiler *tiler, int node) {
    const Bsp *bsp = tiler->bsp;
    const Box reach = tiler->tiling.reach;
    Winding winding =
        winding_of_plane(arena, bsp_plane(bsp, bsp->nodes.at[node].plane),
                         vec3_length(vec3_max(vec3_abs(reach.mins), vec3_abs(reach.maxs))));
    for (int parent; winding.count && (parent = tiler->parents[node]) >= 0; node = parent) {
        const Plane plane = bsp_plane(bsp, bsp->nodes.at[parent].plane);
        const bool in_front = bsp->nodes.at[parent].children[0] == node;
        winding =
            winding_behind(arena, winding, in_front ? plane_flipped(plane) : plane, SPLIT_EPSILON);
    }
    for (int axis = 0; axis < 3 && winding.count; axis++) {
        Vec3 along = vec3(0, 0, 0);
        along.v[axis] = 1;
        winding = winding_behind(arena, winding, (Plane){along, reach.maxs.v[axis]}, SPLIT_EPSILON);
        winding = winding_behind(arena, winding, (Plane){vec3_neg(along), -reach.mins.v[axis]},
                                 SPLIT_EPSILON);
    }
    return winding;
}

// Cuts a winding among the leaves in front of the node, and each piece among those behind.
// `front_leaf` is 0 during the first.
static void sift(const Sieve *sieve, Winding winding, int child, int front_leaf) {
    while (child >= 0) {
        const BspNode *node = &sieve->bsp->nodes.at[child];
        const Plane plane = bsp_plane(sieve->bsp, node->plane);
        Winding front, back;
        const Side side =
            winding_split(&sieve->worker->scratch, winding, plane, SPLIT_EPSILON, &front, &back);
        if (side == SIDE_BOTH) {
            sift(sieve, front, node->children[0], front_leaf);
            winding = back;
        }
        // A winding on the plane goes to the side that the leaves being sought are on.
        const bool agrees = vec3_dot(plane.normal, sieve->normal) > 0;
        const bool ahead = side == SIDE_ON ? agrees == !front_leaf : side == SIDE_FRONT;
        child = node->children[!ahead];
    }
    const int leaf = -1 - child;
    Arena *arena = &sieve->worker->arena;
    if (leaf && !front_leaf)
        sift(sieve, winding, sieve->node->children[1], leaf);
    else if (leaf)
        ARRAY_PUSH(arena, sieve->openings,
                   (Opening){winding_copy(arena, winding), {front_leaf, leaf}});
}

static void tile_node(void *context, int task, Worker *worker) {
    const Tiler *tiler = context;
    const int index = tiler->nodes.at[task];
    const BspNode *node = &tiler->bsp->nodes.at[index];
    if (node->children[0] == SOLID_CHILD || node->children[1] == SOLID_CHILD)
        return;
    const Sieve sieve = {tiler->bsp, worker, node, bsp_plane(tiler->bsp, node->plane).normal,
                         &tiler->tiling.by_node[index]};
    const Winding winding = node_winding(&worker->scratch, tiler, index);
    if (winding.count)
        sift(&sieve, winding, node->children[0], 0);
}

// The model's bounds are not trusted to hold the faces, nor the faces to cover the walls.
static Box world_reach(const Bsp *bsp) {
    const BspModel *world = &bsp->models.at[0];
    Box box = {vec3_widen(world->mins), vec3_widen(world->maxs)};
    for (int i = 0; i < bsp->vertices.count; i++)
        box = box_with_point(box, vec3_widen(bsp->vertices.at[i]));
    box = box_padded(box, VOID_MARGIN + vec3_greatest(box_size(box)));
    return box_intersection(box, box_padded((Box){0}, MAX_REACH));
}

Tiling find_openings(Run *run, const Bsp *bsp) {
    Tiler tiler = {bsp, NEW(run->arena, int, bsp->nodes.count),
                   .tiling = {NEW(run->arena, Openings, bsp->nodes.count), world_reach(bsp)}};
    list_nodes(run->arena, &tiler, bsp->models.at[0].heads[0], -1);
    run_each(run, tiler.nodes.count, tile_node, &tiler);
    return tiler.tiling;
}
