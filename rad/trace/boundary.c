// The surface where a model's contents change, which is closed whatever faces were stripped.
//
// Every such place lies on the plane of one node, within that node's volume. Filtering this
// cross-section down both subtrees cuts it into pieces with one leaf on either side. Faces go down
// the same way and stand for the pieces that they cover, since a ray wants to know its face.
#include "common/tree/tree.h"
#include "rad/trace/trace.h"

#define SPLIT_EPSILON 0.002
// What faces leave uncovered by less than this is rounding, which the tracer's overlap closes.
#define COVER_EPSILON 0.015

enum { NODES_A_TASK = 16 };

// What a ray meets on passing from one side of a piece to the other.
typedef enum { MEETS_NOTHING, MEETS_WALL, MEETS_SKY, MEETS_BURIED, MEETS_MIXED } Meets;

typedef struct {
    Winding winding;
    Meets meets;
} BoundaryPiece;

typedef ARRAY(BoundaryPiece) BoundaryPieces;

// A winding on a node's plane, on its way down the viewer's side and then down the far side.
typedef struct {
    TreeFilter near, far;
    const Node *far_side;
    int near_contents;
    bool joins_buried; // a buried part joins its neighbour, so that faces stay whole
    BoundaryPieces pieces;
} BoundaryFilter;

typedef struct {
    const BspNode *record;
    Node *node;
    Winding section;
    ARRAY(Occluder) found; // their windings are yet to be moved
} BoundaryNode;

// For what lasts only until the polygons are gathered.
typedef struct {
    Arena arena;
    char padding[64]; // keeps two workers off one cache line
} WorkerStore;

typedef struct {
    const Bsp *bsp;
    Vec3 offset;
    int caster;
    ARRAY(BoundaryNode) nodes; // by their numbers
    WorkerStore *stores;       // one for each worker
} ModelBoundary;

static void keep_piece(BoundaryFilter *filter, Winding winding, Meets meets) {
    if (meets == MEETS_WALL || meets == MEETS_SKY)
        ARRAY_PUSH(filter->near.scratch, &filter->pieces, (BoundaryPiece){winding, meets});
}

static int reach_near_leaf(void *context, const Node *leaf, Winding part) {
    BoundaryFilter *filter = context;
    if (contents_are_opaque(leaf->contents.value))
        return MEETS_BURIED;
    filter->near_contents = (int)leaf->contents.value;
    return tree_filter_winding(&filter->far, filter->far_side, part);
}

static int reach_far_leaf(void *context, const Node *leaf, Winding part) {
    (void)part;
    const BoundaryFilter *filter = context;
    if (leaf->contents.value == filter->near_contents)
        return MEETS_NOTHING;
    return leaf->contents.value == CONTENTS_SKY ? MEETS_SKY : MEETS_WALL;
}

// A winding stays whole unless its parts meet different things.
static int join_parts(void *context, Winding whole, const Winding parts[2], const int meets[2]) {
    (void)whole;
    BoundaryFilter *filter = context;
    if (filter->joins_buried && (meets[0] == MEETS_BURIED || meets[1] == MEETS_BURIED))
        return meets[meets[0] == MEETS_BURIED];
    if (meets[0] == meets[1])
        return meets[0];
    for (int i = 0; i < 2; i++)
        keep_piece(filter, parts[i], (Meets)meets[i]);
    return MEETS_MIXED;
}

// The parts of a winding on a node's plane that stop rays from one of its sides.
static BoundaryPieces blocking_pieces(Arena *scratch, const Node *node, int side, Winding winding,
                                      bool is_face) {
    const Vec3 normal = node_side(node, side).normal;
    BoundaryFilter filter = {
        .near = {scratch, SPLIT_EPSILON, normal, reach_near_leaf, &filter, join_parts},
        .far = {scratch, SPLIT_EPSILON, vec3_neg(normal), reach_far_leaf, &filter, join_parts},
        .far_side = node->children[!side],
        .joins_buried = is_face};
    keep_piece(&filter, winding,
               (Meets)tree_filter_winding(&filter.near, node->children[side], winding));
    return filter.pieces;
}

// The planes round a face, looking outwards.
static Planes edge_planes(Arena *arena, Winding face, Vec3 normal) {
    Planes edges = {0};
    for (int i = 0; i < face.count; i++) {
        const Vec3 edge = vec3_sub(face.points[(i + 1) % face.count], face.points[i]);
        if (vec3_length(edge) < COVER_EPSILON)
            continue;
        const Vec3 out = vec3_unit(vec3_cross(normal, edge));
        ARRAY_PUSH(arena, &edges, (Plane){out, vec3_dot(out, face.points[i])});
    }
    return edges;
}

// Cuts a face out of the pieces.
static void subtract_face(Arena *arena, BoundaryPieces *pieces, Winding face, Vec3 normal) {
    const Planes edges = edge_planes(arena, face, normal);
    for (int i = pieces->count - 1; i >= 0 && edges.count >= 3; i--) {
        BoundaryPiece rest = pieces->at[i];
        bool apart = false;
        for (int j = 0; j < edges.count && !apart; j++)
            apart = !(winding_side(rest.winding, edges.at[j], COVER_EPSILON) & SIDE_BACK);
        if (apart)
            continue;
        pieces->at[i] = pieces->at[--pieces->count];
        for (int j = 0; j < edges.count && rest.winding.count; j++) {
            BoundaryPiece outside = {.meets = rest.meets};
            winding_split(arena, rest.winding, edges.at[j], COVER_EPSILON, &outside.winding,
                          &rest.winding);
            if (outside.winding.count)
                ARRAY_PUSH(arena, pieces, outside);
        }
    }
}

static void add_pieces(const ModelBoundary *boundary, Arena *arena, BoundaryNode *own,
                       BoundaryPieces pieces, Plane plane, int face) {
    for (int i = 0; i < pieces.count; i++) {
        const Winding winding = winding_copy(arena, pieces.at[i].winding);
        ARRAY_PUSH(arena, &own->found,
                   (Occluder){.winding = winding,
                              .plane = plane_moved(plane, boundary->offset),
                              .face = face,
                              .caster = boundary->caster,
                              .sky = pieces.at[i].meets == MEETS_SKY,
                              .one_sided = true});
    }
}

static void keep_section(void *context, Worker *worker, const Node *node, Winding section) {
    const ModelBoundary *boundary = context;
    boundary->nodes.at[node->number].section =
        winding_copy(&boundary->stores[worker->index].arena, section);
}

static void find_in_section(const ModelBoundary *boundary, Worker *worker, BoundaryNode *own) {
    const Bsp *bsp = boundary->bsp;
    Arena *scratch = &worker->scratch;
    const Node *node = own->node;
    const Winding section = own->section;
    for (int side = 0; side < 2 && section.count; side++) {
        const Plane plane = node_side(node, side);
        BoundaryPieces bare = blocking_pieces(
            scratch, node, side, side ? winding_reversed(scratch, section) : section, false);
        if (!bare.count)
            continue;
        for (int i = 0; i < own->record->face_count; i++) {
            const int face = own->record->first_face + i;
            if (vec3_dot(bsp_face_plane(bsp, &bsp->faces.at[face]).normal, plane.normal) < 0)
                continue;
            const Winding winding = bsp_face_winding(scratch, bsp, &bsp->faces.at[face]);
            add_pieces(boundary, &boundary->stores[worker->index].arena, own,
                       blocking_pieces(scratch, node, side, winding, true), plane, face);
            subtract_face(scratch, &bare, winding, plane.normal);
        }
        add_pieces(boundary, &boundary->stores[worker->index].arena, own, bare, plane, -1);
    }
}

static int task_count(const ModelBoundary *boundary) {
    return (boundary->nodes.count + NODES_A_TASK - 1) / NODES_A_TASK;
}

// Nodes are listed from the root down, and the first take longest, so they are dealt out in turn.
static void find_in_sections(void *context, int index, Worker *worker) {
    const ModelBoundary *boundary = context;
    for (int i = index; i < boundary->nodes.count; i += task_count(boundary))
        find_in_section(boundary, worker, &boundary->nodes.at[i]);
}

static void list_node(Arena *arena, ModelBoundary *boundary, Node *node) {
    if (node_is_leaf(node))
        return;
    const BoundaryNode listed = {&boundary->bsp->nodes.at[node->number], node};
    node->number = ARRAY_PUSH(arena, &boundary->nodes, listed);
}

void occluders_add_model_boundary(Arena *arena, Worker *worker, Occluders *occluders,
                                  const Bsp *bsp, int model, Vec3 offset, int caster) {
    Arena scratch = {0};
    Tree tree = tree_from_bsp(&scratch, bsp, model);
    tree.bounds = box_padded(tree.bounds, 63); // a faceless wall may lie right on the stored bounds
    ModelBoundary boundary = {bsp, offset, caster,
                              .stores = NEW(&scratch, WorkerStore, pool_size(worker))};
    list_node(&scratch, &boundary, tree.root);
    for (int i = 0; i < boundary.nodes.count; i++)
        for (int side = 0; side < 2; side++)
            list_node(&scratch, &boundary, boundary.nodes.at[i].node->children[side]);
    tree_visit_sections(worker, tree, SPLIT_EPSILON, keep_section, &boundary);
    parallel_for(worker, task_count(&boundary), find_in_sections, &boundary);
    int count = 0;
    for (int i = 0; i < boundary.nodes.count; i++)
        count += boundary.nodes.at[i].found.count;
    ARRAY_RESERVE(arena, &occluders->polygons, count);
    for (int i = 0; i < boundary.nodes.count; i++)
        for (int j = 0; j < boundary.nodes.at[i].found.count; j++) {
            Occluder found = boundary.nodes.at[i].found.at[j];
            found.winding = winding_moved(arena, found.winding, offset);
            ARRAY_PUSH(arena, &occluders->polygons, found);
        }
    for (int i = 0; i < pool_size(worker); i++)
        arena_free(&boundary.stores[i].arena);
    arena_free(&scratch);
}

void occluders_add_boundary(Arena *arena, Worker *worker, Occluders *occluders, const Bsp *bsp,
                            int caster) {
    occluders_add_model_boundary(arena, worker, occluders, bsp, 0, vec3(0, 0, 0), caster);
}
