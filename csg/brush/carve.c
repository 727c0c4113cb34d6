#include "csg/brush/carve.h"

// Rounding error in a distance, at the far corner of the largest world.
#define NOISE 1e-7

// A plane of a neighbour that passes through the face.
typedef struct {
    Plane plane;
    double epsilon;
} Blade;

// A neighbour that covers some of the face: the part behind all of its blades.
typedef struct {
    const Neighbour *neighbour;
    Effect effect;
    const Blade *blades;
    int blade_count;
} Cutter;

// A piece of the face, and the cutters that it has yet to meet.
typedef struct {
    CsgFace face;
    const Cutter *const *cutters;
    int count;
} Piece;

typedef ARRAY(Piece) Pieces;

// A piece that only touches a box along its edge is not covered by it, so its bounds are drawn in.
// Along the normal of an axial face they are let out instead, to meet the brushes that it lies on.
static Box reach_of(Winding winding, Vec3 normal) {
    Box box = winding_bounds(winding);
    for (int axis = 0; axis < 3; axis++) {
        const double margin = fabs(normal.v[axis]) > 0.999999 ? CSG_EPSILON : -NOISE;
        box.mins.v[axis] -= margin;
        box.maxs.v[axis] += margin;
    }
    return box;
}

// Where two faces look nearly the same way, one of them must be left at every point, so there the
// tolerance shrinks to nothing: each is then cut on the very line where they cross.
static double blade_epsilon(Vec3 face_normal, Vec3 blade_normal) {
    const double cosine = vec3_dot(face_normal, blade_normal);
    return cosine > 0 ? CSG_EPSILON * (1 - cosine * cosine) + NOISE : CSG_EPSILON;
}

// A winding that lies on the blade counts as behind it.
static Side blade_side(const Blade *blade, Winding winding) {
    double least = plane_distance(blade->plane, winding.points[0]), most = least;
    for (int i = 1; i < winding.count; i++) {
        const double distance = plane_distance(blade->plane, winding.points[i]);
        least = min_double(least, distance);
        most = max_double(most, distance);
    }
    return most <= blade->epsilon ? SIDE_BACK : least >= -blade->epsilon ? SIDE_FRONT : SIDE_BOTH;
}

static bool changes(Effect effect, CsgFaceKind kind) {
    return effect == EFFECT_REMOVE || (effect != EFFECT_NONE && kind < FACE_NULL);
}

// False if the neighbour does nothing to the face.
static bool make_cutter(const Carver *carver, const CsgFace *face, const Neighbour *neighbour,
                        Cutter *cutter) {
    const Solid *solid = &neighbour->brush->solids[carver->hull];
    Contact contact = CONTACT_INSIDE;
    for (int i = 0; i < solid->count; i++)
        if ((solid->planes[i] ^ face->plane) <= 1)
            contact = solid->planes[i] == face->plane ? CONTACT_FLUSH : CONTACT_FACING;
    const Effect effect =
        effect_on_face(carver->job, carver->hull, carver->brush, neighbour->brush, contact);
    if (!changes(effect, face->kind))
        return false;

    const Plane *planes = carver->scene->planes.planes.at;
    Blade *blades = NEW_RAW(carver->scratch, Blade, solid->count);
    int count = 0;
    for (int i = 0; i < solid->count; i++) {
        if ((solid->planes[i] ^ face->plane) <= 1)
            continue;
        const Plane plane = planes[solid->planes[i]];
        blades[count] = (Blade){plane, blade_epsilon(planes[face->plane].normal, plane.normal)};
        const Side side = blade_side(&blades[count], face->winding);
        if (side == SIDE_FRONT)
            return false;
        count += side == SIDE_BOTH;
    }
    *cutter = (Cutter){neighbour, effect, blades, count};
    return true;
}

static bool has_edge_on(const Blade *blade, Winding winding) {
    int touching = 0;
    for (int i = 0; i < winding.count; i++)
        touching += plane_distance(blade->plane, winding.points[i]) >= -2 * blade->epsilon;
    return touching >= 2;
}

// The part of a winding that the cutter covers, with the rest in `outside`, a winding for each
// blade. With an `outline`, only the blades that border it are used.
static Winding cut(Arena *scratch, const Cutter *cutter, Winding winding, const Winding *outline,
                   Winding *outside) {
    for (int i = 0; i < cutter->blade_count; i++) {
        const Blade *blade = &cutter->blades[i];
        outside[i] = (Winding){0};
        const Side side =
            outline && !has_edge_on(blade, *outline) ? SIDE_BACK : blade_side(blade, winding);
        if (side == SIDE_FRONT)
            return (Winding){0};
        if (side == SIDE_BOTH)
            winding_split(scratch, winding, blade->plane, blade->epsilon, &outside[i], &winding);
    }
    return winding;
}

// A blade that cut early, but does not border the covered part, split the rest for nothing.
static Winding cut_sparingly(Arena *scratch, const Cutter *cutter, Winding winding,
                             Winding *outside) {
    const Winding inside = cut(scratch, cutter, winding, NULL, outside);
    for (int i = 0; i < cutter->blade_count && inside.count; i++)
        if (outside[i].count && !has_edge_on(&cutter->blades[i], inside))
            return cut(scratch, cutter, winding, &inside, outside);
    return inside;
}

// Long lists are thinned, so that a floor under a thousand crates is not quadratic.
static void thin_cutters(Arena *scratch, Piece *piece, Box reach) {
    enum { SHORT_LIST = 16 };
    if (piece->count <= SHORT_LIST)
        return;
    int near = 0;
    for (int i = 0; i < piece->count; i++)
        near += box_overlaps(reach, piece->cutters[i]->neighbour->bounds);
    if (near > piece->count * 3 / 4)
        return;
    const Cutter **list = NEW_RAW(scratch, const Cutter *, near);
    for (int i = 0, used = 0; i < piece->count; i++)
        if (box_overlaps(reach, piece->cutters[i]->neighbour->bounds))
            list[used++] = piece->cutters[i];
    piece->cutters = list;
    piece->count = near;
}

// Applies a cutter to the part that it covers. False if nothing is left of that.
static bool apply(const Carver *carver, const Cutter *cutter, bool steers, Piece *piece) {
    const Brush *other = cutter->neighbour->brush;
    if (cutter->effect == EFFECT_REMOVE) {
        if (!steers || other->detail != carver->brush->detail || other->rank != carver->brush->rank)
            return false;
        piece->face.kind = FACE_STEER;
        piece->count = 0;
    } else if (cutter->effect == EFFECT_HIDE) {
        piece->face.kind = FACE_NULL;
    } else if (cutter->effect == EFFECT_MARK) {
        piece->face.group = other->group;
    }
    return true;
}

// Takes a piece as far as the first cutter that covers any of it. False if there is none.
static bool advance(const Carver *carver, Piece piece, bool steers, Pieces *pending) {
    Arena *scratch = carver->scratch;
    if (!piece.count)
        return false;
    const Box reach =
        reach_of(piece.face.winding, carver->scene->planes.planes.at[piece.face.plane].normal);
    thin_cutters(scratch, &piece, reach);
    while (piece.count) {
        const Cutter *cutter = *piece.cutters++;
        piece.count--;
        if (!box_overlaps(reach, cutter->neighbour->bounds) ||
            !changes(cutter->effect, piece.face.kind))
            continue;
        Winding *outside = NEW_RAW(scratch, Winding, cutter->blade_count);
        const Winding inside = cut_sparingly(scratch, cutter, piece.face.winding, outside);
        if (!inside.count)
            continue;
        for (int i = 0; i < cutter->blade_count; i++) {
            piece.face.winding = outside[i];
            if (outside[i].count)
                ARRAY_PUSH(scratch, pending, piece);
        }
        piece.face.winding = inside;
        if (apply(carver, cutter, steers, &piece))
            ARRAY_PUSH(scratch, pending, piece);
        return true;
    }
    return false;
}

// Removals come first, and of those the largest, which leaves the fewest pieces. Equal ones are
// shuffled: taken along a row, each cut would leave all the others on one side.
static const Cutter *const *order_cutters(const Carver *carver, const Cutter *cutters, int count,
                                          Box reach) {
    uint64_t *keys = NEW_RAW(carver->scratch, uint64_t, count);
    for (int i = 0; i < count; i++) {
        const Vec3 size = vec3_abs(box_size(box_intersection(reach, cutters[i].neighbour->bounds)));
        const float area = (float)(size.x * size.y + size.y * size.z + size.z * size.x);
        keys[i] = (uint64_t)cutters[i].effect << 62 |
                  (uint64_t)(sort_key_of_float(-area) >> 12) << 42 |
                  hash_u64((uint64_t)i) >> 44 << 22 | (uint64_t)i;
    }
    sort_u64(carver->scratch, keys, count);
    const Cutter **ordered = NEW_RAW(carver->scratch, const Cutter *, count);
    for (int i = 0; i < count; i++)
        ordered[i] = &cutters[keys[i] & ((1 << 22) - 1)];
    return ordered;
}

void carve_face(Carver *carver, CsgFace face, bool steers) {
    Arena *scratch = carver->scratch;
    const Box reach = reach_of(face.winding, carver->scene->planes.planes.at[face.plane].normal);
    ARRAY(Cutter) cutters = {0};
    for (int i = 0; i < carver->neighbour_count; i++) {
        Cutter cutter;
        if (!box_overlaps(reach, carver->neighbours[i].bounds) ||
            !make_cutter(carver, &face, &carver->neighbours[i], &cutter))
            continue;
        if (!cutter.blade_count && cutter.effect == EFFECT_REMOVE && !steers)
            return;
        ARRAY_PUSH(scratch, &cutters, cutter);
    }

    face.winding = winding_copy(scratch, face.winding);
    Pieces pending = {0};
    const Cutter *const *ordered = order_cutters(carver, cutters.at, cutters.count, reach);
    ARRAY_PUSH(scratch, &pending, (Piece){face, ordered, cutters.count});
    while (pending.count) {
        const Piece piece = pending.at[--pending.count];
        if (!advance(carver, piece, steers, &pending))
            ARRAY_PUSH(scratch, &carver->pieces, piece.face);
    }
}
