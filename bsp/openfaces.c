// Finds the faces that still bound something once the outside is filled, by asking the solid tree
// what lies just before each. These are the faces to draw, and those to build the final tree from.
#include "bsp/bsp.h"

#include <limits.h>

// Sky is told from solid last, so that it cuts nothing but the inside of walls.
enum { ORDER_OF_SKY = INT_MAX };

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
    winding = winding_moved(scratch, winding, lift);
    const Box box = box_padded(winding_bounds(winding), SOLID_SLACK);
    tree_filter_winding(&filter, tree_node_holding(solid.root, &box), winding);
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

// Structure that detail hides still bounds a cluster.
static bool bounds_open_space(const CsgFace *face, FaceFront front) {
    return front.open || (front.unsealed && !face->detail) || face->kind == FACE_STEER;
}

static const SplitFace *split_face_new(Arena *arena, const CsgFace *face, int order) {
    SplitFace *split = NEW_RAW(arena, SplitFace, 1);
    *split = (SplitFace){.plane = face->plane & ~1,
                         .order = order,
                         .is_optional = face->kind == FACE_STEER,
                         .pins = order != ORDER_OF_SKY &&
                                 (face->kind == FACE_HINT || face_is_stored(face))};
    split_face_reshape(split, face->winding);
    return split;
}

typedef struct {
    NodeArenas arenas;
    SolidTree solid;
    const Planes *planes;
    const CsgFaces *faces;
    bool has_sky, is_entity;
    OpenFace *open;           // by face; its contents are 0 if it is not open
    const SplitFace **splits; // by face; may be null
} FrontSearch;

static void search_front(void *context, int i, Worker *worker) {
    const FrontSearch *search = context;
    Arena *arena = node_arena(search->arenas, worker);
    const CsgFace *face = &search->faces->at[i];
    const Vec3 normal = search->planes->at[face->plane].normal;
    FaceFront front = front_of(&worker->scratch, search->solid, face->winding, normal);
    if (!front.open && search->is_entity && face_is_stored(face))
        front.open = CONTENTS_SOLID;
    search->open[i] = (OpenFace){face, front.open};
    if (bounds_open_space(face, front))
        search->splits[i] =
            split_face_new(arena, face, clamp_int(face->detail, 0, ORDER_OF_SKY - 1));
    else if (front.sky || (search->has_sky && has_sky_behind(search->solid, face->winding, normal)))
        search->splits[i] = split_face_new(arena, face, ORDER_OF_SKY);
    else
        search->splits[i] = NULL;
}

// A stable sort, by order or else by plane.
static void sort_faces(Arena *scratch, SplitFaces faces, bool by_order) {
    const ArenaMark mark = arena_mark(scratch);
    const SplitFace **old = COPY(scratch, const SplitFace *, faces.at, faces.count);
    uint64_t *keys = NEW_RAW(scratch, uint64_t, faces.count);
    bool is_sorted = true;
    for (int i = 0; i < faces.count; i++) {
        keys[i] = (uint64_t)(by_order ? old[i]->order : old[i]->plane) << 32 | (uint32_t)i;
        is_sorted &= !i || keys[i - 1] < keys[i];
    }
    if (!is_sorted)
        sort_u64(scratch, keys, faces.count);
    for (int i = 0; i < faces.count; i++)
        faces.at[i] = old[(uint32_t)keys[i]];
    arena_release(scratch, mark);
}

HullFaces faces_in_open_space(Worker *worker, Arena *arena, NodeArenas arenas, SolidTree solid,
                              const Planes *planes, const CsgHull *hull, bool is_entity) {
    const int count = hull->faces.count;
    HullFaces found = {{NEW_RAW(arena, OpenFace, count)},
                       {NEW_RAW(node_arena(arenas, worker), const SplitFace *, count)}};
    FrontSearch search = {arenas,        solid,     planes,        &hull->faces,
                          has_sky(hull), is_entity, found.open.at, found.splitting.at};
    parallel_for_batched(worker, count, BATCH, search_front, &search);
    for (int i = 0; i < count; i++) {
        if (search.open[i].contents)
            found.open.at[found.open.count++] = search.open[i];
        if (search.splits[i])
            found.splitting.at[found.splitting.count++] = search.splits[i];
    }
    sort_faces(&worker->scratch, found.splitting, false);
    sort_faces(&worker->scratch, found.splitting, true);
    return found;
}
