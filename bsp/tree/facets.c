#include "bsp/tree/facets.h"

#include "bsp/tolerances.h"

#include <limits.h>

// Sky is told from solid last, so that it cuts nothing but the inside of walls.
enum { ORDER_OF_SKY = INT_MAX };

enum { BATCH = 512 }; // faces to a task

void facet_reshape(Facet *facet, Winding winding) {
    const Box bounds = winding_bounds(winding);
    facet->winding = winding;
    facet->area = (float)winding_area(winding);
    for (int axis = 0; axis < 3; axis++) {
        facet->mins[axis] = (float)bounds.mins.v[axis];
        facet->maxs[axis] = (float)bounds.maxs.v[axis];
    }
}

// What lies just before a face.
typedef struct {
    int open; // the contents of a leaf in which it shows, or 0
    bool unsealed;
    bool sky; // on either side
} Outlook;

static int note_leaf(void *context, const Node *leaf, Winding part) {
    (void)part;
    Outlook *outlook = context;
    outlook->unsealed |= !contents_seal(leaf->contents);
    outlook->sky |= leaf->contents.value == CONTENTS_SKY;
    if (contents_show_faces(leaf->contents))
        outlook->open = leaf->contents.clear ? CONTENTS_EMPTY : leaf->contents.value;
    return outlook->open != 0;
}

// A point well within a polygon, off the lines of symmetry along which it may be divided.
static Vec3 inner_point(Winding winding) {
    return vec3_lerp(vec3_lerp(winding.points[0], winding.points[1], 0.47),
                     winding.points[winding.count / 2 + 1], 0.41);
}

static Outlook outlook_of(Arena *scratch, Tree survey, Winding winding, Vec3 normal) {
    const Vec3 lift = vec3_scale(normal, CLEAR_OF_SKIN);
    Outlook outlook = {0};
    if (note_leaf(&outlook, tree_leaf_at(survey.root, vec3_add(inner_point(winding), lift)),
                  winding))
        return outlook;
    const ArenaMark mark = arena_mark(scratch);
    const TreeFilter filter = {scratch, SURVEY_SLACK / 2, normal, note_leaf, &outlook};
    tree_filter_winding(&filter, survey.root, winding_moved(scratch, winding, lift));
    arena_release(scratch, mark);
    return outlook;
}

static bool has_sky_behind(Tree survey, Winding winding, Vec3 normal) {
    const Vec3 behind = vec3_step(inner_point(winding), normal, -CLEAR_OF_SKIN);
    return tree_leaf_at(survey.root, behind)->contents.value == CONTENTS_SKY;
}

static bool has_sky(const CsgHull *hull) {
    for (int i = 0; i < hull->brushes.count; i++)
        if (hull->brushes.at[i].contents == CONTENTS_SKY)
            return true;
    return false;
}

typedef struct {
    Tree survey;
    const Planes *planes;
    const CsgFaces *faces;
    bool has_sky;
    Outlook *outlooks;
} Lookout;

static void look_from_batch(void *context, int batch, Worker *worker) {
    const Lookout *lookout = context;
    for (int i = batch * BATCH; i < min_int((batch + 1) * BATCH, lookout->faces->count); i++) {
        const CsgFace *face = &lookout->faces->at[i];
        const Vec3 normal = lookout->planes->at[face->plane].normal;
        Outlook *outlook = &lookout->outlooks[i];
        *outlook = outlook_of(&worker->scratch, lookout->survey, face->winding, normal);
        if (lookout->has_sky && !outlook->open)
            outlook->sky |= has_sky_behind(lookout->survey, face->winding, normal);
    }
}

// Structure that detail hides still bounds a cluster.
static bool bounds_open_space(const CsgFace *face, Outlook outlook) {
    return outlook.open || (outlook.unsealed && !face->detail) || face->kind == FACE_STEER;
}

typedef struct {
    int order, plane, face;
} FacetKey;

static int compare_keys(const void *a, const void *b, const void *context) {
    (void)context;
    const FacetKey *first = a, *second = b;
    return first->order != second->order ? COMPARE(first->order, second->order)
                                         : COMPARE(first->plane, second->plane);
}

static Facet facet_of(const CsgFace *face, FacetKey key) {
    Facet facet = {.plane = key.plane, .order = key.order};
    facet_reshape(&facet, face->winding);
    facet.is_optional = face->kind == FACE_STEER;
    facet.pins = key.order != ORDER_OF_SKY && (face->kind == FACE_HINT || face_is_stored(face));
    return facet;
}

Boundary boundary_find(Worker *worker, Arena *arena, Tree survey, const Planes *planes,
                       const CsgHull *hull, bool is_entity) {
    Arena *scratch = &worker->scratch;
    const ArenaMark mark = arena_mark(scratch);
    const CsgFaces *faces = &hull->faces;
    Lookout lookout = {survey, planes, faces, has_sky(hull),
                       NEW_RAW(scratch, Outlook, faces->count)};
    parallel_for(worker, (faces->count + BATCH - 1) / BATCH, look_from_batch, &lookout);

    Boundary boundary = {0};
    ARRAY_RESERVE(arena, &boundary.seen, faces->count);
    FacetKey *keys = NEW_RAW(scratch, FacetKey, faces->count);
    int count = 0;
    for (int i = 0; i < faces->count; i++) {
        const CsgFace *face = &faces->at[i];
        Outlook outlook = lookout.outlooks[i];
        if (!outlook.open && is_entity && face_is_stored(face))
            outlook.open = CONTENTS_SOLID;
        if (outlook.open)
            ARRAY_PUSH(arena, &boundary.seen, (SeenFace){face, outlook.open});
        if (bounds_open_space(face, outlook))
            keys[count++] =
                (FacetKey){clamp_int(face->detail, 0, ORDER_OF_SKY - 1), face->plane & ~1, i};
        else if (outlook.sky)
            keys[count++] = (FacetKey){ORDER_OF_SKY, face->plane & ~1, i};
    }
    sort_stable(scratch, keys, count, sizeof *keys, compare_keys, NULL);
    boundary.facets = (Facets){NEW_RAW(arena, Facet, count), count};
    for (int i = 0; i < count; i++)
        boundary.facets.at[i] = facet_of(&faces->at[keys[i].face], keys[i]);
    arena_release(scratch, mark);
    return boundary;
}
