// Takes the brushes that cover parts of a face out of it. First comes the cutting of one fragment
// by one convex brush, and then the order in which a face's fragments meet all of its neighbours.
#include "csg/brush.h"

// Rounding error in a distance, at the far corner of the largest world.
#define NOISE 1e-7
#define AXIAL_COSINE 0.999999 // a face this near an axis has bounds with almost no depth

// Where two faces look nearly the same way, one of them must be left at every point, so there the
// tolerance shrinks to nothing: each is then cut on the very line where they cross.
static double epsilon_at(double cosine) {
    return cosine > 0 ? CSG_EPSILON * (1 - cosine * cosine) + NOISE : CSG_EPSILON;
}

static void clipper_start_face(Clipper *clipper, Vec3 normal) {
    clipper->normal = normal;
    for (int axis = 0; axis < 3; axis++) {
        clipper->side_epsilons[2 * axis] = epsilon_at(-normal.v[axis]);
        clipper->side_epsilons[2 * axis + 1] = epsilon_at(normal.v[axis]);
    }
}

static ClipPlane clip_plane_of(const Clipper *clipper, Plane plane) {
    return (ClipPlane){plane, epsilon_at(vec3_dot(clipper->normal, plane.normal))};
}

// A quadrilateral whose edges lie along the axes: its diagonals span its bounds.
static bool is_rectangle(Winding winding) {
    if (winding.count != 4)
        return false;
    for (int i = 0; i < 4; i++) {
        const Vec3 a = winding.points[i], b = winding.points[(i + 1) % 4];
        if ((a.x != b.x) + (a.y != b.y) + (a.z != b.z) != 1)
            return false;
    }
    return true;
}

Fragment fragment_of_winding(Winding winding) {
    if (!is_rectangle(winding))
        return (Fragment){winding_bounds(winding), winding};
    const Vec3 a = winding.points[0], b = winding.points[2];
    return (Fragment){{vec3_min(a, b), vec3_max(a, b)}};
}

// The points of a fragment that is only a box are made in `arena`.
static Winding fragment_winding(Arena *arena, const Clipper *clipper, const Fragment *fragment) {
    if (fragment->winding.count)
        return fragment->winding;
    const int axis = vec3_major_axis(clipper->normal);
    const int first = (axis + 1 + (clipper->normal.v[axis] > 0)) % 3;
    Vec3 *points = NEW_RAW(arena, Vec3, 4);
    points[0] = points[1] = fragment->box.mins;
    points[2] = points[3] = fragment->box.maxs;
    points[1].v[first] = fragment->box.maxs.v[first];
    points[3].v[first] = fragment->box.mins.v[first];
    return (Winding){points, 4};
}

// A box that overlaps the bounds of every brush that could cover some of the fragment.
// Touching a box along an edge is not being covered by it, so the bounds are drawn in. Along the
// normal of an axial face they are let out instead, to meet the brushes that it lies on.
static Box fragment_reach(const Clipper *clipper, const Fragment *fragment) {
    Box box = fragment->box;
    for (int axis = 0; axis < 3; axis++) {
        const double margin = fabs(clipper->normal.v[axis]) > AXIAL_COSINE ? CSG_EPSILON : -NOISE;
        box.mins.v[axis] -= margin;
        box.maxs.v[axis] += margin;
    }
    return box;
}

static Side side_of_range(double least, double most, double epsilon) {
    return most <= epsilon ? SIDE_BACK : least >= -epsilon ? SIDE_FRONT : SIDE_BOTH;
}

static Side polygon_side(Winding winding, const ClipPlane *clip) {
    double least = plane_distance(clip->plane, winding.points[0]), most = least;
    for (int i = 1; i < winding.count; i++) {
        const double distance = plane_distance(clip->plane, winding.points[i]);
        least = min_double(least, distance);
        most = max_double(most, distance);
    }
    return side_of_range(least, most, clip->epsilon);
}

// Never SIDE_ON.
static Side fragment_side(const Fragment *fragment, const ClipPlane *clip) {
    if (fragment->winding.count)
        return polygon_side(fragment->winding, clip);
    const Vec3 a = vec3_mul(fragment->box.mins, clip->plane.normal);
    const Vec3 b = vec3_mul(fragment->box.maxs, clip->plane.normal);
    const Vec3 low = vec3_min(a, b), high = vec3_max(a, b);
    return side_of_range(low.x + low.y + low.z - clip->plane.dist,
                         high.x + high.y + high.z - clip->plane.dist, clip->epsilon);
}

enum { OUTSIDE_BOX = 1 << 6 };

// A bit for each side of the box that passes through the fragment's bounds, or OUTSIDE_BOX.
static unsigned crossing_sides(const Clipper *clipper, const Box *own, const Box *box) {
    unsigned crossed = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double low = own->mins.v[axis], high = own->maxs.v[axis];
        const double *epsilons = &clipper->side_epsilons[2 * axis];
        if (box->mins.v[axis] - low > epsilons[0]) {
            if (high - box->mins.v[axis] <= epsilons[0])
                return OUTSIDE_BOX;
            crossed |= 1u << 2 * axis;
        }
        if (high - box->maxs.v[axis] > epsilons[1]) {
            if (box->maxs.v[axis] - low <= epsilons[1])
                return OUTSIDE_BOX;
            crossed |= 2u << 2 * axis;
        }
    }
    return crossed;
}

static void cut_rectangle(Clipper *clipper, Fragment *fragment, const Box *box, unsigned crossed) {
    for (; crossed; crossed &= crossed - 1) {
        const int side = lowest_bit(crossed), axis = side / 2;
        Fragment *rest = &clipper->outside.at[clipper->outside.count++];
        *rest = *fragment;
        if (side % 2)
            rest->box.mins.v[axis] = fragment->box.maxs.v[axis] = box->maxs.v[axis];
        else
            rest->box.maxs.v[axis] = fragment->box.mins.v[axis] = box->mins.v[axis];
    }
}

static bool has_edge_on(const ClipPlane *clip, Winding winding) {
    int touching = 0;
    for (int i = 0; i < winding.count; i++)
        touching += plane_distance(clip->plane, winding.points[i]) >= -2 * clip->epsilon;
    return touching >= 2;
}

// The part behind all the active planes. What each of them cuts off goes to its place in `outside`.
static Winding cut_by_active(Clipper *clipper, Winding winding) {
    for (int i = 0; i < clipper->active.count; i++) {
        const ClipPlane *clip = &clipper->active.at[i];
        Winding back;
        const Side side = winding_split(clipper->scratch, winding, clip->plane, clip->epsilon,
                                        &clipper->outside.at[i].winding, &back);
        if (side == SIDE_FRONT)
            return (Winding){0};
        if (side == SIDE_BOTH)
            winding = back;
    }
    return winding;
}

// A clip plane that cut early, but does not border the covered part, split the rest for nothing.
static bool drop_idle_planes(Clipper *clipper, Winding inside) {
    bool wasteful = false;
    for (int i = 0; i < clipper->active.count && !wasteful; i++)
        wasteful =
            clipper->outside.at[i].winding.count && !has_edge_on(&clipper->active.at[i], inside);
    if (!wasteful)
        return false;
    int kept = 0;
    for (int i = 0; i < clipper->active.count; i++) {
        const ClipPlane clip = clipper->active.at[i];
        if (!clipper->outside.at[i].winding.count || has_edge_on(&clip, inside)) {
            clipper->active.at[i] = clipper->active.at[kept];
            clipper->active.at[kept++] = clip;
        }
    }
    clipper->active.count = kept;
    return true;
}

static bool cut_polygon(Clipper *clipper, Fragment *fragment) {
    const Winding whole = fragment_winding(clipper->scratch, clipper, fragment);
    Winding inside = cut_by_active(clipper, whole);
    const int all_planes = clipper->active.count;
    if (inside.count && drop_idle_planes(clipper, inside)) {
        const double area = winding_area(inside);
        inside = cut_by_active(clipper, whole);
        // A clip plane that is nearly parallel to the face can hide that another was needed.
        if (winding_area(inside) > area + CSG_EPSILON) {
            clipper->active.count = all_planes;
            inside = cut_by_active(clipper, whole);
        }
    }
    if (!inside.count)
        return false;
    for (int i = 0; i < clipper->active.count; i++)
        if (clipper->outside.at[i].winding.count)
            clipper->outside.at[clipper->outside.count++] =
                fragment_of_winding(clipper->outside.at[i].winding);
    *fragment = fragment_of_winding(inside);
    return true;
}

// Shrinks the fragment to its part within the box and behind the planes, and sets `outside` to the
// rest. False, with the fragment as it was, if there is no such part.
static bool fragment_cut(Clipper *clipper, Fragment *fragment, const Box *box,
                         const ClipPlane *planes, int count) {
    unsigned crossed = crossing_sides(clipper, &fragment->box, box);
    if (crossed == OUTSIDE_BOX)
        return false;
    clipper->active.count = clipper->outside.count = 0;
    ARRAY_RESERVE(clipper->scratch, &clipper->active, 6 + count);
    ARRAY_RESERVE(clipper->scratch, &clipper->outside, 6 + count);

    // The box's sides cut first, since they leave rectangles.
    ClipPlane *active = clipper->active.at;
    const int axial_count = count || fragment->winding.count ? count_bits(crossed) : 0;
    int used = axial_count;
    for (int i = 0; i < count; i++) {
        const Side side = fragment_side(fragment, &planes[i]);
        if (side == SIDE_FRONT)
            return false;
        if (side == SIDE_BOTH)
            active[used++] = planes[i];
    }
    if (used == axial_count && (!fragment->winding.count || !crossed)) {
        cut_rectangle(clipper, fragment, box, crossed);
        return true;
    }
    for (; crossed; crossed &= crossed - 1) {
        const int side = lowest_bit(crossed);
        *active++ = (ClipPlane){box_side(*box, side), clipper->side_epsilons[side]};
    }
    clipper->active.count = used;
    return cut_polygon(clipper, fragment);
}

// Without branches, since which of the six tests fails cannot be predicted.
static bool meets(const Box *a, const Box *b) {
    return vec3_greatest(vec3_max(vec3_sub(a->mins, b->maxs), vec3_sub(b->mins, a->maxs))) <= 0;
}

static bool changes(ClipEffect effect, CsgFaceKind kind) {
    return effect == EFFECT_REMOVE || (effect != EFFECT_NONE && kind < FACE_NULL);
}

// Either way round: a plane and its flipped twin differ in the lowest bit.
static bool is_same_plane(int a, int b) {
    return (a ^ b) <= 1;
}

static FaceContact contact_with(const BrushHull *other, int plane) {
    for (int i = 0; i < other->count; i++)
        if (is_same_plane(other->planes[i], plane))
            return other->planes[i] == plane ? CONTACT_FLUSH : CONTACT_FACING;
    return CONTACT_INSIDE;
}

// Adds the neighbour to the cutters, unless it leaves the face alone (SIDE_FRONT). SIDE_BACK if it
// covers all of it.
static Side add_cutter(Carver *carver, const PendingFragment *face, int plane,
                       const BrushNeighbour *neighbour) {
    Clipper *clipper = &carver->clipper;
    const unsigned crossed = crossing_sides(clipper, &face->fragment.box, &neighbour->bounds);
    if (crossed == OUTSIDE_BOX)
        return SIDE_FRONT;
    const BrushHull *other = &neighbour->brush->hulls[carver->hull];
    const ClipEffect effect = effect_on_face(carver->job, carver->hull, carver->brush,
                                             neighbour->brush, contact_with(other, plane));
    if (!changes(effect, face->kind))
        return SIDE_FRONT;

    ARRAY_RESERVE(clipper->scratch, &carver->planes, other->count);
    Cutter cutter = {neighbour, effect, carver->planes.count};
    for (int i = other->axial_count; i < other->count; i++) {
        if (is_same_plane(other->planes[i], plane))
            continue;
        ClipPlane *clip = &carver->planes.at[cutter.first_plane + cutter.plane_count];
        *clip = clip_plane_of(clipper, carver->scene->planes.planes.at[other->planes[i]]);
        const Side side = fragment_side(&face->fragment, clip);
        if (side == SIDE_FRONT)
            return SIDE_FRONT;
        cutter.plane_count += side == SIDE_BOTH;
    }
    carver->planes.count += cutter.plane_count;
    ARRAY_PUSH(clipper->scratch, &carver->cutters, cutter);
    return cutter.plane_count || crossed ? SIDE_BOTH : SIDE_BACK;
}

// The fields of a sort key, after two bits for the effect.
enum { SIZE_BITS = 20, SHUFFLE_BITS = 20, INDEX_BITS = 22 };

// Removals come first, and of those the largest, which leaves the fewest fragments. Equal ones are
// shuffled: taken along a row, each cut would leave all the others on one side.
static uint64_t cutter_key(const Cutter *cutter, int index, Box reach) {
    const Vec3 size = box_size(box_intersection(reach, cutter->neighbour->bounds));
    const double area = fabs(size.x * size.y + size.y * size.z + size.z * size.x);
    // A slanted clip plane takes about half of what the bounds would.
    const float taken = (float)(area / (1 + cutter->plane_count));
    uint64_t key = cutter->effect;
    key = key << SIZE_BITS | sort_key_of_float(-taken) >> (32 - SIZE_BITS);
    key = key << SHUFFLE_BITS | (uint64_t)index * GOLDEN_64 >> (64 - SHUFFLE_BITS);
    return key << INDEX_BITS | (uint64_t)index;
}

static const Cutter *const *order_cutters(const Carver *carver, Box reach) {
    Arena *scratch = carver->clipper.scratch;
    const int count = carver->cutters.count;
    uint64_t *keys = NEW_RAW(scratch, uint64_t, count);
    for (int i = 0; i < count; i++)
        keys[i] = cutter_key(&carver->cutters.at[i], i, reach);
    sort_u64(scratch, keys, count);
    const Cutter **ordered = NEW_RAW(scratch, const Cutter *, count);
    for (int i = 0; i < count; i++)
        ordered[i] = &carver->cutters.at[keys[i] & ((1 << INDEX_BITS) - 1)];
    return ordered;
}

// Long lists are thinned, so that a floor under a thousand crates is not quadratic.
static void thin_cutters(const Clipper *clipper, PendingFragment *pending) {
    enum { SHORT_LIST = 32 };
    if (pending->count <= SHORT_LIST)
        return;
    const Box reach = fragment_reach(clipper, &pending->fragment);
    int near = 0;
    for (int i = 0; i < pending->count; i++)
        near += meets(&reach, &pending->cutters[i]->neighbour->bounds);
    if (near > pending->count * 3 / 4) // too little gain to pay for a new list
        return;
    const Cutter **list = NEW_RAW(clipper->scratch, const Cutter *, near);
    for (int i = 0, used = 0; i < pending->count; i++)
        if (meets(&reach, &pending->cutters[i]->neighbour->bounds))
            list[used++] = pending->cutters[i];
    pending->cutters = list;
    pending->count = near;
}

// Applies a cutter to the part that it covers. False if nothing is left of that.
static bool apply(const Carver *carver, const Cutter *cutter, bool steers,
                  PendingFragment *pending) {
    const Brush *other = cutter->neighbour->brush;
    if (cutter->effect == EFFECT_REMOVE) {
        if (!steers || other->detail != carver->brush->detail || other->rank != carver->brush->rank)
            return false;
        pending->kind = FACE_STEER;
        pending->count = 0;
    } else if (cutter->effect == EFFECT_HIDE) {
        pending->kind = FACE_NULL;
    } else if (cutter->effect == EFFECT_MARK) {
        pending->group = other->group;
    }
    return true;
}

// Takes a fragment through its cutters, and stacks what they cut off. False if it is removed.
static bool carve_fragment(Carver *carver, PendingFragment *pending, bool steers) {
    Clipper *clipper = &carver->clipper;
    thin_cutters(clipper, pending);
    while (pending->count) {
        const Cutter *cutter = *pending->cutters++;
        pending->count--;
        if (!changes(cutter->effect, pending->kind) ||
            !fragment_cut(clipper, &pending->fragment, &cutter->neighbour->bounds,
                          carver->planes.at + cutter->first_plane, cutter->plane_count))
            continue;
        for (int i = 0; i < clipper->outside.count; i++)
            ARRAY_PUSH(clipper->scratch, &carver->stack,
                       (PendingFragment){clipper->outside.at[i], pending->kind, pending->group,
                                         pending->cutters, pending->count});
        if (!apply(carver, cutter, steers, pending))
            return false;
    }
    return true;
}

static void keep_fragment(Carver *carver, CsgFace face, const PendingFragment *pending) {
    const Fragment *fragment = &pending->fragment;
    face.winding = fragment->winding.count
                       ? winding_copy(carver->results, fragment->winding)
                       : fragment_winding(carver->results, &carver->clipper, fragment);
    face.kind = pending->kind;
    face.group = pending->group;
    if (face.kind >= FACE_NULL)
        face.texinfo = face.group = -1;
    ARRAY_PUSH(carver->clipper.scratch, &carver->faces, face);
}

void carve_face(Carver *carver, const Fragment *fragment, CsgFace face, bool steers) {
    Clipper *clipper = &carver->clipper;
    clipper_start_face(clipper, carver->scene->planes.planes.at[face.plane].normal);
    PendingFragment pending = {*fragment, face.kind, face.group};
    const Box reach = fragment_reach(clipper, &pending.fragment);
    carver->cutters.count = carver->planes.count = 0;
    for (int i = 0; i < carver->neighbours.count; i++) {
        const BrushNeighbour *neighbour = &carver->neighbours.at[i];
        if (!meets(&reach, &neighbour->bounds))
            continue;
        const bool covered = add_cutter(carver, &pending, face.plane, neighbour) == SIDE_BACK;
        if (covered && !steers &&
            carver->cutters.at[carver->cutters.count - 1].effect == EFFECT_REMOVE)
            return;
    }
    if (!carver->cutters.count) {
        keep_fragment(carver, face, &pending);
        return;
    }

    pending.cutters = order_cutters(carver, reach);
    pending.count = carver->cutters.count;
    ARRAY_PUSH(clipper->scratch, &carver->stack, pending);
    while (carver->stack.count) {
        pending = carver->stack.at[--carver->stack.count];
        if (carve_fragment(carver, &pending, steers))
            keep_fragment(carver, face, &pending);
    }
}
