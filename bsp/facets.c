#include "bsp/facets.h"

#include "bsp/tolerances.h"

#include <limits.h>

// Sky is told from solid last, so that it cuts nothing but the inside of walls.
enum { ORDER_OF_SKY = INT_MAX };

Winding winding_moved(Arena *arena, Winding winding, Vec3 offset) {
    Vec3 *points = NEW_RAW(arena, Vec3, winding.count);
    for (int i = 0; i < winding.count; i++)
        points[i] = vec3_add(winding.points[i], offset);
    return (Winding){points, winding.count};
}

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
    bool unsealed, sky;
} Outlook;

static bool note_leaf(void *context, const Node *leaf, Winding part) {
    (void)part;
    Outlook *outlook = context;
    outlook->unsealed |= !matter_seals(leaf->matter);
    outlook->sky |= leaf->matter.contents == CONTENTS_SKY;
    if (matter_shows_faces(leaf->matter))
        outlook->open = leaf->matter.clear ? CONTENTS_EMPTY : leaf->matter.contents;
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
    const Sieve sieve = {scratch, SURVEY_SLACK / 2, normal, false, note_leaf, &outlook};
    tree_sift(&sieve, survey.root, winding_moved(scratch, winding, lift));
    arena_release(scratch, mark);
    return outlook;
}

static bool has_sky_behind(Tree survey, Winding winding, Vec3 normal) {
    const Vec3 behind = vec3_step(inner_point(winding), normal, -CLEAR_OF_SKIN);
    return tree_leaf_at(survey.root, behind)->matter.contents == CONTENTS_SKY;
}

static bool has_sky(const CsgHull *hull) {
    for (int i = 0; i < hull->brushes.count; i++)
        if (hull->brushes.at[i].contents == CONTENTS_SKY)
            return true;
    return false;
}

static Facet facet_of(const CsgFace *face, bool bounds_open_space) {
    Facet facet = {.plane = face->plane & ~1, .order = ORDER_OF_SKY};
    facet_reshape(&facet, face->winding);
    if (bounds_open_space) {
        facet.order = clamp_int(face->detail, 0, ORDER_OF_SKY - 1);
        facet.is_optional = face->kind == FACE_STEER;
        facet.pins = face->kind == FACE_HINT || face_is_stored(face);
    }
    return facet;
}

static int compare_facets(const void *a, const void *b, const void *context) {
    (void)context;
    const Facet *first = a, *second = b;
    return first->order != second->order ? COMPARE(first->order, second->order)
                                         : COMPARE(first->plane, second->plane);
}

Boundary boundary_find(Arena *arena, Arena *scratch, Tree survey, const Planes *planes,
                       const CsgHull *hull, bool is_entity) {
    const CsgFaces *faces = &hull->faces;
    const bool any_sky = has_sky(hull);
    Boundary boundary = {.facets = {NEW_RAW(arena, Facet, faces->count), 0}};
    ARRAY_RESERVE(arena, &boundary.seen, faces->count);
    for (int i = 0; i < faces->count; i++) {
        const CsgFace *face = &faces->at[i];
        const Vec3 normal = planes->at[face->plane].normal;
        Outlook outlook = outlook_of(scratch, survey, face->winding, normal);
        if (!outlook.open && is_entity && face_is_stored(face))
            outlook.open = CONTENTS_SOLID;
        if (outlook.open)
            ARRAY_PUSH(arena, &boundary.seen, (SeenFace){face, outlook.open});
        // Structure that detail hides still bounds a cluster.
        const bool needed =
            outlook.open || (outlook.unsealed && !face->detail) || face->kind == FACE_STEER;
        if (needed || outlook.sky || (any_sky && has_sky_behind(survey, face->winding, normal)))
            boundary.facets.at[boundary.facets.count++] = facet_of(face, needed);
    }
    sort_stable(scratch, boundary.facets.at, boundary.facets.count, sizeof(Facet), compare_facets,
                NULL);
    return boundary;
}
