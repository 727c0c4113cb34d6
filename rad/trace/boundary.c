// The surface where a model's contents change, which is closed whatever faces were stripped.
//
// Every such place lies on the plane of one node, within that node's cell. Pushing the cell's
// cross-section down both subtrees cuts it into pieces with one leaf on either side. Faces go down
// the same way and stand for the pieces that they cover, since a ray wants to know its face.
#include "rad/trace/trace.h"

#define SPLIT_EPSILON 0.002
// What faces leave uncovered by less than this is rounding, which the tracer's overlap closes.
#define COVER_EPSILON 0.015

// What a ray meets on passing from one side of a piece to the other.
typedef enum { MEETS_NOTHING, MEETS_WALL, MEETS_SKY, MEETS_UNSEEN, MEETS_MIXED } Meets;

typedef struct {
    Winding winding;
    Meets meets;
} Piece;

typedef ARRAY(Piece) Pieces;
typedef ARRAY(Occluder) OccluderList;

typedef struct {
    int node;
    int parent; // in the list of cells, or -1
    int side;   // of the parent's plane
} Cell;

typedef struct {
    const Bsp *bsp;
    Box bounds;
    Vec3 offset;
    int caster;
    ARRAY(Cell) cells;
    OccluderList *found; // for each cell
} Boundary;

// A winding on a node's plane, as seen from one side.
typedef struct {
    const Bsp *bsp;
    Arena *arena;
    Vec3 normal;       // towards the viewer
    bool keeps_unseen; // a buried part joins its neighbour, so that faces stay whole
    Pieces pieces;
} Descent;

static Meets meets_between(int near, int far) {
    if (contents_are_opaque(near))
        return MEETS_UNSEEN;
    return near == far ? MEETS_NOTHING : far == CONTENTS_SKY ? MEETS_SKY : MEETS_WALL;
}

static Meets meets_joined(const Descent *descent, Meets a, Meets b) {
    if (descent->keeps_unseen && (a == MEETS_UNSEEN || b == MEETS_UNSEEN))
        return a == MEETS_UNSEEN ? b : a;
    return a == b ? a : MEETS_MIXED;
}

static void keep_piece(Descent *descent, Winding winding, Meets meets) {
    if (meets == MEETS_WALL || meets == MEETS_SKY)
        ARRAY_PUSH(descent->arena, &descent->pieces, (Piece){winding, meets});
}

// What the whole winding meets. Only if that is mixed are its pieces kept.
static Meets descend(Descent *descent, Winding winding, int near, int far) {
    const Bsp *bsp = descent->bsp;
    while (near >= 0 || far >= 0) {
        if (near < 0 && contents_are_opaque(bsp->leaves.at[-1 - near].contents))
            return MEETS_UNSEEN;
        const bool is_near = near >= 0;
        const BspNode *node = &bsp->nodes.at[is_near ? near : far];
        const Plane plane = bsp_plane(bsp, node->plane);
        Winding parts[2];
        const Side side =
            winding_split(descent->arena, winding, plane, SPLIT_EPSILON, &parts[0], &parts[1]);
        if (side == SIDE_BOTH) {
            Meets meets[2];
            for (int i = 0; i < 2; i++)
                meets[i] = descend(descent, parts[i], is_near ? node->children[i] : near,
                                   is_near ? far : node->children[i]);
            const Meets joined = meets_joined(descent, meets[0], meets[1]);
            for (int i = 0; i < 2 && joined == MEETS_MIXED; i++)
                keep_piece(descent, parts[i], meets[i]);
            return joined;
        }
        const bool behind = side == SIDE_ON
                                ? (vec3_dot(plane.normal, descent->normal) > 0) != is_near
                                : side == SIDE_BACK;
        *(is_near ? &near : &far) = node->children[behind];
    }
    return meets_between(bsp->leaves.at[-1 - near].contents, bsp->leaves.at[-1 - far].contents);
}

static Pieces blocking_pieces(Descent descent, Winding winding, const BspNode *node, int side) {
    const Meets meets = descend(&descent, winding, node->children[side], node->children[!side]);
    keep_piece(&descent, winding, meets);
    return descent.pieces;
}

static Winding cross_section(Arena *arena, const Boundary *boundary, const Cell *cell) {
    const Bsp *bsp = boundary->bsp;
    const Box bounds = boundary->bounds;
    const double reach = vec3_length(vec3_max(vec3_abs(bounds.mins), vec3_abs(bounds.maxs)));
    Winding winding =
        winding_of_plane(arena, bsp_plane(bsp, bsp->nodes.at[cell->node].plane), reach);
    for (; cell->parent >= 0 && winding.count; cell = &boundary->cells.at[cell->parent]) {
        const Plane plane =
            bsp_plane(bsp, bsp->nodes.at[boundary->cells.at[cell->parent].node].plane);
        winding = winding_behind(arena, winding, cell->side ? plane : plane_flipped(plane),
                                 SPLIT_EPSILON);
    }
    for (int i = 0; i < 6 && winding.count; i++) {
        Plane wall = {.dist = i < 3 ? bounds.maxs.v[i] : -bounds.mins.v[i - 3]};
        wall.normal.v[i % 3] = i < 3 ? 1 : -1;
        winding = winding_behind(arena, winding, wall, SPLIT_EPSILON);
    }
    return winding;
}

// The planes round a face, looking outwards.
static Planes face_fence(Arena *arena, Winding face, Vec3 normal) {
    Planes fence = {0};
    for (int i = 0; i < face.count; i++) {
        const Vec3 edge = vec3_sub(face.points[(i + 1) % face.count], face.points[i]);
        if (vec3_length(edge) < COVER_EPSILON)
            continue;
        const Vec3 out = vec3_unit(vec3_cross(normal, edge));
        ARRAY_PUSH(arena, &fence, (Plane){out, vec3_dot(out, face.points[i])});
    }
    return fence;
}

// Cuts a face out of the pieces.
static void uncover(Arena *arena, Pieces *pieces, Winding face, Vec3 normal) {
    const Planes fence = face_fence(arena, face, normal);
    for (int i = pieces->count - 1; i >= 0 && fence.count >= 3; i--) {
        Piece rest = pieces->at[i];
        bool apart = false;
        for (int j = 0; j < fence.count && !apart; j++)
            apart = !(winding_side(rest.winding, fence.at[j], COVER_EPSILON) & SIDE_BACK);
        if (apart)
            continue;
        pieces->at[i] = pieces->at[--pieces->count];
        for (int j = 0; j < fence.count && rest.winding.count; j++) {
            Piece outside = {.meets = rest.meets};
            winding_split(arena, rest.winding, fence.at[j], COVER_EPSILON, &outside.winding,
                          &rest.winding);
            if (outside.winding.count)
                ARRAY_PUSH(arena, pieces, outside);
        }
    }
}

static void emit(const Boundary *boundary, Arena *arena, OccluderList *found, Pieces pieces,
                 Plane plane, int face) {
    for (int i = 0; i < pieces.count; i++) {
        const Winding winding = winding_moved(arena, pieces.at[i].winding, boundary->offset);
        ARRAY_PUSH(arena, found,
                   (Occluder){.winding = winding,
                              .plane = plane_moved(plane, boundary->offset),
                              .face = face,
                              .caster = boundary->caster,
                              .sky = pieces.at[i].meets == MEETS_SKY,
                              .one_sided = true});
    }
}

static void find_on_side(const Boundary *boundary, Worker *worker, OccluderList *found,
                         const BspNode *node, Winding section, int side) {
    const Bsp *bsp = boundary->bsp;
    Arena *scratch = &worker->scratch;
    const Plane plane =
        side ? plane_flipped(bsp_plane(bsp, node->plane)) : bsp_plane(bsp, node->plane);
    Descent descent = {.bsp = bsp, .arena = scratch, .normal = plane.normal};
    Pieces bare =
        blocking_pieces(descent, side ? winding_reversed(scratch, section) : section, node, side);
    if (!bare.count)
        return;
    descent.keeps_unseen = true;
    for (int face = node->first_face; face < node->first_face + node->face_count; face++) {
        const Plane own = bsp_face_plane(bsp, &bsp->faces.at[face]);
        if (vec3_dot(own.normal, plane.normal) < 0)
            continue;
        const Winding winding = bsp_face_winding(scratch, bsp, &bsp->faces.at[face]);
        emit(boundary, &worker->arena, found, blocking_pieces(descent, winding, node, side), plane,
             face);
        uncover(scratch, &bare, winding, plane.normal);
    }
    emit(boundary, &worker->arena, found, bare, plane, -1);
}

static void find_in_cell(void *context, int index, Worker *worker) {
    const Boundary *boundary = context;
    const Cell *cell = &boundary->cells.at[index];
    const Winding section = cross_section(&worker->scratch, boundary, cell);
    for (int side = 0; side < 2 && section.count; side++)
        find_on_side(boundary, worker, &boundary->found[index],
                     &boundary->bsp->nodes.at[cell->node], section, side);
}

void occluders_add_model_boundary(Arena *arena, Worker *worker, Occluders *occluders,
                                  const Bsp *bsp, int model, Vec3 offset, int caster) {
    const BspModel *record = &bsp->models.at[model];
    const Box bounds = {vec3_widen(record->mins), vec3_widen(record->maxs)};
    // Stored bounds may be a unit short, and a faceless wall may lie right on them.
    Boundary boundary = {bsp, box_padded(bounds, 64), offset, caster};
    Arena scratch = {0};
    if (record->heads[0] >= 0)
        ARRAY_PUSH(&scratch, &boundary.cells, (Cell){record->heads[0], -1, 0});
    for (int i = 0; i < boundary.cells.count; i++)
        for (int side = 0; side < 2; side++) {
            const int child = bsp->nodes.at[boundary.cells.at[i].node].children[side];
            if (child >= 0)
                ARRAY_PUSH(&scratch, &boundary.cells, (Cell){child, i, side});
        }
    boundary.found = NEW(&scratch, OccluderList, boundary.cells.count);
    parallel_for(worker, boundary.cells.count, find_in_cell, &boundary);
    for (int i = 0; i < boundary.cells.count; i++)
        for (int j = 0; j < boundary.found[i].count; j++)
            ARRAY_PUSH(arena, &occluders->polygons, boundary.found[i].at[j]);
    arena_free(&scratch);
}

void occluders_add_boundary(Arena *arena, Worker *worker, Occluders *occluders, const Bsp *bsp,
                            int caster) {
    occluders_add_model_boundary(arena, worker, occluders, bsp, 0, vec3(0, 0, 0), caster);
}
