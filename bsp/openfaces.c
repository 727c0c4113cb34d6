// Finds the faces that still bound something once the outside is filled, by asking the solid tree
// what lies just before each. These are the faces to draw, and those to build the final tree from.
#include "bsp/bsp.h"

#include <limits.h>

// Sky is told from solid last, so that it cuts nothing but the inside of walls.
enum { ORDER_OF_SKY = INT_MAX };

enum { BATCH = 512 }; // faces to a task

void split_face_reshape(SplitFace *split, Winding winding) {
    const Box bounds = winding_bounds(winding);
    split->winding = winding;
    split->area = (float)winding_area(winding);
    for (int axis = 0; axis < 3; axis++) {
        split->mins[axis] = (float)bounds.mins.v[axis];
        split->maxs[axis] = (float)bounds.maxs.v[axis];
    }
}

// What lies just before a face.
typedef struct {
    int open; // the contents of a leaf in which it shows, or 0
    bool unsealed;
    bool sky; // on either side
} FaceFront;

static int note_leaf(void *context, const Node *leaf, Winding part) {
    (void)part;
    FaceFront *front = context;
    front->unsealed |= !contents_seal(leaf->contents);
    front->sky |= leaf->contents.value == CONTENTS_SKY;
    if (contents_show_faces(leaf->contents))
        front->open = leaf->contents.clear ? CONTENTS_EMPTY : leaf->contents.value;
    return front->open != 0;
}

// A point well within a polygon, off the lines of symmetry along which it may be divided.
static Vec3 inner_point(Winding winding) {
    return vec3_lerp(vec3_lerp(winding.points[0], winding.points[1], 0.47),
                     winding.points[winding.count / 2 + 1], 0.41);
}

static FaceFront front_of(Arena *scratch, SolidTree solid, Winding winding, Vec3 normal) {
    const Vec3 lift = vec3_scale(normal, solid.skin + CLEARANCE);
    FaceFront front = {0};
    if (note_leaf(&front, tree_leaf_at(solid.root, vec3_add(inner_point(winding), lift)), winding))
        return front;
    const ArenaMark mark = arena_mark(scratch);
    const TreeFilter filter = {scratch, SOLID_SLACK / 2, normal, note_leaf, &front};
    tree_filter_winding(&filter, solid.root, winding_moved(scratch, winding, lift));
    arena_release(scratch, mark);
    return front;
}

static bool has_sky_behind(SolidTree solid, Winding winding, Vec3 normal) {
    const Vec3 behind = vec3_step(inner_point(winding), normal, -(solid.skin + CLEARANCE));
    return tree_leaf_at(solid.root, behind)->contents.value == CONTENTS_SKY;
}

static bool has_sky(const CsgHull *hull) {
    for (int i = 0; i < hull->brushes.count; i++)
        if (hull->brushes.at[i].contents == CONTENTS_SKY)
            return true;
    return false;
}

typedef struct {
    SolidTree solid;
    const Planes *planes;
    const CsgFaces *faces;
    bool has_sky;
    FaceFront *fronts;
} FrontSearch;

static void search_batch(void *context, int batch, Worker *worker) {
    const FrontSearch *search = context;
    for (int i = batch * BATCH; i < min_int((batch + 1) * BATCH, search->faces->count); i++) {
        const CsgFace *face = &search->faces->at[i];
        const Vec3 normal = search->planes->at[face->plane].normal;
        FaceFront *front = &search->fronts[i];
        *front = front_of(&worker->scratch, search->solid, face->winding, normal);
        if (search->has_sky && !front->open)
            front->sky |= has_sky_behind(search->solid, face->winding, normal);
    }
}

// Structure that detail hides still bounds a cluster.
static bool bounds_open_space(const CsgFace *face, FaceFront front) {
    return front.open || (front.unsealed && !face->detail) || face->kind == FACE_STEER;
}

typedef struct {
    int order, plane, face;
} SplitKey;

static int compare_keys(const void *a, const void *b, const void *context) {
    (void)context;
    const SplitKey *first = a, *second = b;
    return first->order != second->order ? COMPARE(first->order, second->order)
                                         : COMPARE(first->plane, second->plane);
}

static SplitFace split_face_of(const CsgFace *face, SplitKey key) {
    SplitFace split = {.plane = key.plane, .order = key.order};
    split_face_reshape(&split, face->winding);
    split.is_optional = face->kind == FACE_STEER;
    split.pins = key.order != ORDER_OF_SKY && (face->kind == FACE_HINT || face_is_stored(face));
    return split;
}

HullFaces faces_in_open_space(Worker *worker, Arena *arena, SolidTree solid, const Planes *planes,
                              const CsgHull *hull, bool is_entity) {
    Arena *scratch = &worker->scratch;
    const ArenaMark mark = arena_mark(scratch);
    const CsgFaces *faces = &hull->faces;
    FrontSearch search = {solid, planes, faces, has_sky(hull),
                          NEW_RAW(scratch, FaceFront, faces->count)};
    parallel_for(worker, (faces->count + BATCH - 1) / BATCH, search_batch, &search);

    HullFaces found = {0};
    ARRAY_RESERVE(arena, &found.open, faces->count);
    SplitKey *keys = NEW_RAW(scratch, SplitKey, faces->count);
    int count = 0;
    for (int i = 0; i < faces->count; i++) {
        const CsgFace *face = &faces->at[i];
        FaceFront front = search.fronts[i];
        if (!front.open && is_entity && face_is_stored(face))
            front.open = CONTENTS_SOLID;
        if (front.open)
            ARRAY_PUSH(arena, &found.open, (OpenFace){face, front.open});
        if (bounds_open_space(face, front))
            keys[count++] =
                (SplitKey){clamp_int(face->detail, 0, ORDER_OF_SKY - 1), face->plane & ~1, i};
        else if (front.sky)
            keys[count++] = (SplitKey){ORDER_OF_SKY, face->plane & ~1, i};
    }
    sort_stable(scratch, keys, count, sizeof *keys, compare_keys, NULL);
    found.splitting = (SplitFaces){NEW_RAW(arena, SplitFace, count), count};
    for (int i = 0; i < count; i++)
        found.splitting.at[i] = split_face_of(&faces->at[keys[i].face], keys[i]);
    arena_release(scratch, mark);
    return found;
}
